// Which variables and headers hold keys. A name is not enough: `SORT_KEY=created_at` holds none.

const KEY_NAME =
  /(^|[_-])((API_?)?KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|PAT|AUTHORIZATION)(_?\d+)?$/i;

/** Names that end like a key's, and mean something else. */
const OTHER_MEANING =
  /(^|[_-])((SORT|PARTITION|FOREIGN|CACHE|IDEMPOTENCY|OBJECT|PUBLIC|PUBLISHABLE)[_-]KEY|(PAGE|CONTINUATION|BOS|EOS|PAD|UNK|MASK|SEP|STOP)[_-]TOKEN)(_?\d+)?$/i;

/** `STRIPE_KEY` is a key and `ORDER_KEY` is a column, so under such a name the value decides. */
const BARE_KEY = /(^|[_-])KEY(_?\d+)?$/i;
const SECRET_WORD =
  /(API|SECRET|ACCESS|PRIVATE|AUTH(ORIZATION|ENTICATION)?|ADMIN|MASTER|SIGNING|ENCRYPTION|LICEN[CS]E|SUBSCRIPTION)[_-]/i;

const WORD = /^([A-Z]?[a-z]{1,12}|[A-Z]{1,12})$/;
/** What people give a local server that wants no key. */
const STAND_IN = /^(sk-)?(not?[-_]?(api[-_]?)?(key[-_]?)?(needed|required|used|set)?|lm-studio)$/i;
const PATH = /^(~|\.{1,2}|[A-Za-z]:)?[\\/]/;

/** A date has as many. */
const MOST_DIGITS_IN_A_NAME = 8;

function isWord(text: string): boolean {
  return WORD.test(text) && !/[^aeiouy]{6}/i.test(text);
}

/** Whether a person wrote it, as with `created_at`, `userId` or `reports/2024/q1.csv`. */
function readsAsWords(value: string): boolean {
  const parts = value.split(/[^A-Za-z\d]+|(?<=[a-z]{2})(?=[A-Z][A-Za-z])/);
  return (
    value.replace(/\D/g, "").length <= MOST_DIGITS_IN_A_NAME &&
    parts.map((part) => part.replace(/\d+$/, "")).every((part) => part === "" || isWord(part))
  );
}

export function namesKey(name: string): boolean {
  return KEY_NAME.test(name);
}

export function holdsKey(name: string, value: string): boolean {
  if (!namesKey(name) || OTHER_MEANING.test(name)) return false;
  // The path of a file that holds a key. Base64 can start with a slash too.
  if (PATH.test(value) && (readsAsWords(value) || /\.(json|pem|key)$/.test(value))) return false;
  return !BARE_KEY.test(name) || SECRET_WORD.test(name) || !readsAsWords(value);
}

/** Whether ordinary text may hold this key by chance, as with the password `postgres`. */
export function isCommonText(key: string): boolean {
  return isWord(key) || STAND_IN.test(key);
}
