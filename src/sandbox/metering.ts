// QuickJS asks its interrupt handler only between JavaScript operations, so one slow built-in (a huge
// sort, a search of a sparse list) would outlive any deadline. A watchdog thread stops those, but
// starting one costs more than a whole small call. So QuickJS's WebAssembly is rewritten as it loads,
// to count the turns of every loop in it and to call the handler whenever the count runs out.
// The format: https://webassembly.github.io/spec/core/binary/

const HEADER_BYTES = 8;
const SECTION = { imports: 2, globals: 6, code: 10 };
const OP = {
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  branchTable: 0x0e,
  call: 0x10,
  callIndirect: 0x11,
  drop: 0x1a,
  globalGet: 0x23,
  globalSet: 0x24,
  i32: 0x41,
  i64: 0x42,
  f32: 0x43,
  f64: 0x44,
  lessThan: 0x48,
  subtract: 0x6b,
  extended: 0xfc,
};
const EXTENDED_OP = { lastConversion: 7, memoryCopy: 10, memoryFill: 11 };
const NO_RESULT = 0x40;
const MUTABLE_I32 = [0x7f, 1];

const TURNS_BETWEEN_CALLS = 4000;
/** Copying or filling memory is one instruction however much it moves. */
const TURNS_PER_COPY = 60;

/** How many integers follow each instruction, or -1 for those that need a closer look. */
const OPERANDS = new Int8Array(256)
  .fill(-1)
  .fill(0, 0x00, 0x02) // unreachable, nop
  .fill(1, OP.block, OP.block + 1)
  .fill(1, OP.if, OP.if + 1)
  .fill(0, 0x05, 0x06) // else
  .fill(0, OP.end, OP.end + 1)
  .fill(0, 0x0f, 0x10) // return
  .fill(1, 0x0c, OP.branchTable) // branches
  .fill(1, OP.call, OP.callIndirect)
  .fill(2, OP.callIndirect, OP.callIndirect + 1)
  .fill(0, OP.drop, 0x1c) // drop, select
  .fill(1, 0x20, OP.globalSet + 1) // variables
  .fill(2, 0x28, 0x3f) // loads and stores
  .fill(1, 0x3f, OP.i64 + 1) // the size of memory, integer constants
  .fill(0, 0x45, 0xc5); // arithmetic

/** An integer in LEB128, with room for a sign so that it reads the same as signed or unsigned. */
function integer(value: number): number[] {
  return value < 0x40 ? [value] : [(value & 0x7f) | 0x80, ...integer(value >> 7)];
}

function withSize(parts: Uint8Array[]): Uint8Array {
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat([Uint8Array.from(integer(size)), ...parts]);
}

class Reader {
  at = 0;
  constructor(readonly bytes: Uint8Array) {}

  integer(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] as number;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  /** The next run of bytes that begins with its own size. */
  sized(): Reader {
    const size = this.integer();
    this.at += size;
    return new Reader(this.bytes.subarray(this.at - size, this.at));
  }
}

/** `if ((counter -= turns) < 0) { counter = TURNS_BETWEEN_CALLS; handler(); }` */
function charge(turns: number, counter: number, handler: number): Uint8Array {
  const get = [OP.globalGet, ...integer(counter)];
  const set = [OP.globalSet, ...integer(counter)];
  return Uint8Array.from(
    [
      [get, OP.i32, integer(turns), OP.subtract, set],
      [get, OP.i32, 0, OP.lessThan, OP.if, NO_RESULT],
      [OP.i32, integer(TURNS_BETWEEN_CALLS), set, OP.call, integer(handler), OP.drop, OP.end],
    ].flat(2),
  );
}

/**
 * Skips to just after the next instruction that is charged for, and gives its opcode. This reads all
 * of QuickJS at start-up, before Node has optimised anything, which is why it is one tight loop.
 */
function skipToCharge(code: Reader, end: number): number | undefined {
  const { bytes } = code;
  let { at } = code;
  while (at < end) {
    const op = bytes[at++] as number;
    let operands = OPERANDS[op] as number;
    if (operands >= 0) {
      while (operands > 0) if ((bytes[at++] as number) < 0x80) operands--;
      continue;
    }
    code.at = at;
    if (skipIrregular(code, op)) return op;
    at = code.at;
  }
  code.at = at;
  return undefined;
}

/** Skips the operands of an instruction that is not in `OPERANDS`. True if it is charged for. */
function skipIrregular(code: Reader, op: number): boolean {
  switch (op) {
    case OP.loop:
      code.integer();
      return true;
    case OP.branchTable:
      for (let labels = code.integer(); labels >= 0; labels--) code.integer();
      return false;
    case OP.f32:
    case OP.f64:
      code.at += op === OP.f32 ? 4 : 8;
      return false;
    case OP.extended: {
      const extended = code.integer();
      if (extended <= EXTENDED_OP.lastConversion) return false;
      if (extended !== EXTENDED_OP.memoryCopy && extended !== EXTENDED_OP.memoryFill) break;
      code.at += extended === EXTENDED_OP.memoryCopy ? 2 : 1;
      return true;
    }
  }
  throw new Error(`This build of QuickJS has an instruction that cannot be metered, ${op}`);
}

function meterFunctions(code: Reader, counter: number, handler: number): Uint8Array {
  const loopCharge = charge(1, counter, handler);
  const copyCharge = charge(TURNS_PER_COPY, counter, handler);
  const metered = new Uint8Array(2 * code.bytes.length);
  let length = 0;
  let copied = 0;
  function write(bytes: ArrayLike<number>): void {
    metered.set(bytes, length);
    length += bytes.length;
  }

  for (let functions = code.integer(); functions > 0; functions--) {
    const header = code.at;
    const size = code.integer();
    const start = code.at;
    // Each group of local variables is a count and a type.
    for (let left = 2 * code.integer(); left > 0; left--) code.integer();
    const charges: { at: number; bytes: Uint8Array }[] = [];
    let newSize = size;
    for (let op = skipToCharge(code, start + size); op; op = skipToCharge(code, start + size)) {
      const bytes = op === OP.loop ? loopCharge : copyCharge;
      charges.push({ at: code.at, bytes });
      newSize += bytes.length;
    }
    if (newSize === size) continue;
    write(code.bytes.subarray(copied, header));
    write(integer(newSize));
    copied = start;
    for (const { at, bytes } of charges) {
      write(code.bytes.subarray(copied, at));
      write(bytes);
      copied = at;
    }
  }
  write(code.bytes.subarray(copied));
  return metered.subarray(0, length);
}

/** The names of the imports, which in QuickJS are all functions. */
function importNames(section: Reader): string[] {
  return Array.from({ length: section.integer() }, () => {
    const [_module, name] = [section.sized(), section.sized()];
    const [_kind, _type] = [section.integer(), section.integer()];
    return Buffer.from(name.bytes).toString();
  });
}

/** The module, changed to call one of its imported functions every few microseconds. */
export function meter(wasm: Uint8Array, handlerName: string): Uint8Array<ArrayBuffer> {
  const module = new Reader(wasm);
  const parts = [wasm.subarray(0, HEADER_BYTES)];
  let counter = 0;
  let handler = 0;
  for (module.at = HEADER_BYTES; module.at < wasm.length; ) {
    const id = module.integer();
    const section = module.sized();
    let content = [section.bytes];
    if (id === SECTION.imports) {
      handler = importNames(section).indexOf(handlerName);
    } else if (id === SECTION.globals) {
      counter = section.integer();
      content = [
        Uint8Array.from(integer(counter + 1)),
        section.bytes.subarray(section.at),
        Uint8Array.of(...MUTABLE_I32, OP.i32, 0, OP.end),
      ];
    } else if (id === SECTION.code) {
      content = [meterFunctions(section, counter, handler)];
    }
    parts.push(Uint8Array.of(id), withSize(content));
  }
  return Buffer.concat(parts);
}
