// Reading what the writer encoded and encrypted.
import type { Json } from "../base/json.js";
import { type Database, texts } from "./database.js";
import { damaged } from "./errors.js";
import { Decoder, hashOf } from "./pieces.js";

/** Large values come back shared between the results of one instance, so none may be changed. */
export class ContentReader {
  readonly #decoder = new Decoder((hash) => this.#piece(hash));

  constructor(private readonly database: Database) {}

  text(stored: string): string {
    const text = this.database.cipher.decryptText(stored);
    if (text === undefined) throw this.#altered();
    return text;
  }

  value<Value = Json>(stored: string): Value {
    try {
      return this.#decoder.decode(this.text(stored)) as Value;
    } catch (error) {
      throw error instanceof SyntaxError ? this.#altered() : error;
    }
  }

  #piece(hash: string): string {
    const sql = `SELECT ${texts("body")} FROM pieces WHERE hash = ?`;
    const body = this.text(
      this.database.value<string>(sql, this.database.cipher.blind(hash)) ?? "",
    );
    if (hashOf(body) !== hash) throw this.#altered();
    return body;
  }

  #altered(): Error {
    return damaged(this.database.file, "a value is missing or altered");
  }
}
