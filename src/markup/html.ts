// What every page that Docket writes is made with.
import { createHash } from "node:crypto";
import { BASE_STYLE } from "./base-style.js";
import { escapeMarkup } from "./escape.js";

export interface Page {
  title: string;
  /** Markup, in which all users' and models' text has been through `escapeMarkup`. */
  body: string;
  /** Added to the base style. */
  style?: string;
  /** The only script that the page may run. */
  script?: string;
  /** Whether that script may talk to the server that the page came from. */
  connects?: boolean;
}

function policyOf({ script, connects }: Page): string {
  const hash = script && createHash("sha256").update(script).digest("base64");
  return [
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(hash ? [`script-src 'sha256-${hash}'`] : []),
    ...(connects ? ["connect-src 'self'"] : []),
  ].join("; ");
}

/** A whole document that needs no other file, and whose policy lets it load none. */
export function htmlPage(page: Page): string {
  const { title, body, style = "", script } = page;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyOf(page)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeMarkup(title)}</title>
<link rel="icon" href="data:,">
<style>${BASE_STYLE}${style}</style>
</head>
<body>
${body}
${script === undefined ? "" : `<script>${script}</script>`}
</body>
</html>
`;
}
