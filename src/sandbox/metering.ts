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

/** How many integers follow each plain instruction, or -1 for one that QuickJS does not use. */
const OPERANDS = new Int8Array(256)
  .fill(-1)
  .fill(0, 0x00, 0x02) // unreachable, nop
  .fill(1, OP.block, OP.if + 1)
  .fill(0, 0x05, 0x06) // else
  .fill(0, OP.end, 0x10) // end, return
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

function meterFunction(body: Reader, loopCharge: Uint8Array, copyCharge: Uint8Array): Uint8Array {
  const parts: Uint8Array[] = [];
  let copied = 0;
  // Each group of local variables is a count and a type.
  for (let left = 2 * body.integer(); left > 0; left--) body.integer();
  while (body.at < body.bytes.length) {
    const op = body.bytes[body.at++] as number;
    let operands = OPERANDS[op] as number;
    let inserted = op === OP.loop ? loopCharge : undefined;
    if (op === OP.branchTable) {
      operands = body.integer() + 1;
    } else if (op === OP.f32 || op === OP.f64) {
      body.at += op === OP.f32 ? 4 : 8;
      operands = 0;
    } else if (op === OP.extended) {
      const extended = body.integer();
      if (extended <= EXTENDED_OP.lastConversion) operands = 0;
      if (extended === EXTENDED_OP.memoryFill) operands = 1;
      if (extended === EXTENDED_OP.memoryCopy) operands = 2;
      if (operands > 0) inserted = copyCharge;
    }
    if (operands < 0) throw new Error(`This build of QuickJS has an unknown instruction, ${op}`);
    for (; operands > 0; operands--) body.integer();
    if (inserted) {
      parts.push(body.bytes.subarray(copied, body.at), inserted);
      copied = body.at;
    }
  }
  return withSize([...parts, body.bytes.subarray(copied)]);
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
      const loopCharge = charge(1, counter, handler);
      const copyCharge = charge(TURNS_PER_COPY, counter, handler);
      const functions = Array.from({ length: section.integer() }, () =>
        meterFunction(section.sized(), loopCharge, copyCharge),
      );
      content = [Uint8Array.from(integer(functions.length)), ...functions];
    }
    parts.push(Uint8Array.of(id), withSize(content));
  }
  return Buffer.concat(parts);
}
