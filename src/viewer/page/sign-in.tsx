// Who is using the page. A server with tokens swaps one for a cookie, so the page never keeps it.
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import type { Session } from "../replies.js";
import { codeOf, request, SIGNED_OUT } from "./api.js";

export const SignedIn = createContext<Session>({ may: [] });

function SignInForm({ onDone }: { onDone(session: Session): void }): JSX.Element {
  const [problem, setProblem] = useState<string>();
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const token = String(new FormData(event.target as HTMLFormElement).get("token")).trim();
    const headers = { authorization: `Bearer ${encodeURI(token)}` };
    await request<Session>("api/session", { method: "POST", headers }).then(onDone, (error) =>
      setProblem(codeOf(error) === "unauthorized" ? "That token is not known." : messageOf(error)),
    );
  }
  return (
    <form class="sign-in card" onSubmit={submit}>
      <h1>Docket</h1>
      <label>
        Token
        <input name="token" type="password" autocomplete="current-password" required />
      </label>
      {problem && (
        <p class="notice failed" role="alert">
          {problem}
        </p>
      )}
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}

/** Shows its children once the server knows the caller, and until then the form. */
export function RequireSession({ children }: { children: ComponentChildren }): JSX.Element {
  const [session, setSession] = useState<Session | null>();
  const [problem, setProblem] = useState("");
  useEffect(() => {
    addEventListener(SIGNED_OUT, () => setSession(null));
    request<Session>("api/session").then(setSession, (error) => setProblem(messageOf(error)));
  }, []);
  if (session === undefined) return <p class="empty">{problem}</p>;
  if (session === null) return <SignInForm onDone={setSession} />;
  return <SignedIn.Provider value={session}>{children}</SignedIn.Provider>;
}

export function Account(): JSX.Element | null {
  const { name } = useContext(SignedIn);
  if (name === undefined) return null;
  async function signOut(): Promise<void> {
    await request("api/session", { method: "DELETE" });
    sessionStorage.clear();
    location.reload();
  }
  return (
    <span class="account">
      {name}{" "}
      <button type="button" class="link" onClick={signOut}>
        Sign out
      </button>
    </span>
  );
}
