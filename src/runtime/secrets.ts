const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
/** Anything shorter would match ordinary words. */
const SHORTEST_SECRET = 8;

/** Services echo keys in their errors, and errors are journaled and shown. */
export function withoutSecrets(text: string): string {
  let clean = text;
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (value.length >= SHORTEST_SECRET && SECRET_NAME.test(name))
      clean = clean.replaceAll(value, () => `[${name}]`);
  }
  return clean;
}
