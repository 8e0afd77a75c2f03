// Encryption of a store's content, with AES-256-GCM and HMAC-SHA-256 under keys derived by HKDF.
import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { DocketError } from "../base/errors.js";

/** What is done to content on its way to the disk and back. */
export interface Cipher {
  encrypt(bytes: Uint8Array): Uint8Array;
  /** Undefined if the bytes were altered, or encrypted with another key. */
  decrypt(bytes: Uint8Array): Uint8Array | undefined;
  encryptText(text: string): string;
  decryptText(text: string): string | undefined;
  /** A name to look something up by. With a key it is a keyed hash, so no guess can be tested. */
  blind(name: string): string;
}

const same = <T>(value: T): T => value;

export const NO_CIPHER: Cipher = {
  encrypt: same,
  decrypt: same,
  encryptText: same,
  decryptText: same,
  blind: same,
};

const ALGORITHM = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** 32 bytes, in either alphabet of base64. */
const KEY_TEXT = /^[\w+/-]{43}=?$/;

/** The key that was given, or else the environment's, if there is one. */
export function readKey(given: string | Uint8Array | undefined): Uint8Array | undefined {
  const key = given ?? (process.env.DOCKET_ENCRYPTION_KEY || undefined);
  if (key === undefined) return undefined;
  if (key instanceof Uint8Array && key.length === KEY_BYTES) return Buffer.from(key);
  if (typeof key === "string" && KEY_TEXT.test(key.trim())) return Buffer.from(key, "base64");
  throw new DocketError(
    "invalid_key",
    'The encryption key (DOCKET_ENCRYPTION_KEY, or the option "key") must be 32 bytes in base64. "openssl rand -base64 32" makes one.',
  );
}

/** Stores that share a key but not a salt have nothing in common. */
export function createCipher(key: Uint8Array, salt: string): Cipher {
  const derive = (purpose: string): Buffer =>
    Buffer.from(hkdfSync("sha256", key, salt, purpose, KEY_BYTES));
  const contentKey = derive("docket content");
  const nameKey = derive("docket names");

  function encrypt(bytes: Uint8Array): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, contentKey, nonce);
    return Buffer.concat([nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]);
  }

  function decrypt(bytes: Uint8Array): Buffer | undefined {
    try {
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const cipher = createDecipheriv(ALGORITHM, contentKey, nonce, { authTagLength: TAG_BYTES });
      cipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const plain = cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
      cipher.final();
      return plain;
    } catch {
      return undefined;
    }
  }

  return {
    encrypt,
    decrypt,
    encryptText: (text) => encrypt(Buffer.from(text)).toString("base64"),
    decryptText: (text) => decrypt(Buffer.from(text, "base64"))?.toString(),
    blind: (name) => createHmac("sha256", nameKey).update(name).digest("hex").slice(0, 32),
  };
}
