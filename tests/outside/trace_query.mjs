// Runs SQL over a trace in Perfetto's own trace processor, and prints each query's rows as JSON.
//   node trace_query.mjs BUNDLE_DIR TRACE SQL...
// The bundle is built for a web worker, and speaks protobuf over a message port.

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setImmediate } from "node:timers/promises";
import { runInThisContext } from "node:vm";

const METHOD = { append: 1, finalize: 2, query: 3 };
const RPC = { sequence: 1, method: 2, data: 101, query: 103, appendResult: 201, queryResult: 203 };
const RESULT = { column: 1, error: 2, batch: 3 };
const BATCH = { types: 1, integers: 2, reals: 3, texts: 5 };
const CELL = { integer: 2, real: 3, text: 4 };
const PIECE_SIZE = 1 << 24; // of a trace; a message of 100 MB is lost without an error

function varint(number) {
  const bytes = [];
  for (; number > 127; number >>>= 7) bytes.push((number & 127) | 128);
  return Buffer.from([...bytes, number]);
}

/** A message from [field, number or bytes] pairs. */
function encode(...fields) {
  return Buffer.concat(
    fields.flatMap(([field, value]) =>
      typeof value === "number"
        ? [varint(field << 3), varint(value)]
        : [varint((field << 3) | 2), varint(value.length), value],
    ),
  );
}

class Reader {
  constructor(bytes = Buffer.alloc(0)) {
    this.bytes = bytes;
    this.offset = 0;
  }

  take(size) {
    this.offset += size;
    return this.bytes.subarray(this.offset - size, this.offset);
  }

  varint() {
    let value = 0n;
    let byte = 128;
    for (let shift = 0n; byte & 128; shift += 7n) {
      byte = this.bytes[this.offset++];
      value |= BigInt(byte & 127) << shift;
    }
    return BigInt.asIntN(64, value);
  }
}

/** Every value of one field of a message. These messages have only varints and bytes. */
function values(message, field) {
  const reader = new Reader(message);
  const found = [];
  while (reader.offset < reader.bytes.length) {
    const key = Number(reader.varint());
    const value = key & 7 ? reader.take(Number(reader.varint())) : reader.varint();
    if (key >> 3 === field) found.push(value);
  }
  return found;
}

function checked(result) {
  const [error] = values(result, RESULT.error);
  if (error?.length) throw new Error(error.toString());
  return result;
}

/** A batch's cells as JSON texts, so that 64-bit integers stay exact. */
function cellsOf(batch) {
  const integers = new Reader(values(batch, BATCH.integers)[0]);
  const reals = new Reader(values(batch, BATCH.reals)[0]);
  const texts = String(values(batch, BATCH.texts)[0]).split("\0").values();
  return Array.from(values(batch, BATCH.types)[0] ?? [], (type) => {
    if (type === CELL.integer) return String(integers.varint());
    if (type === CELL.real) return JSON.stringify(reals.take(8).readDoubleLE());
    return type === CELL.text ? JSON.stringify(texts.next().value) : "null";
  });
}

/** Starts the bundle, and returns a function that makes one call and gives its replies. */
async function startProcessor(directory) {
  Object.assign(globalThis, {
    self: globalThis,
    location: { href: "" },
    importScripts: () => {},
    XMLHttpRequest: class {
      status = 200;
      open(method, name) {
        this.response = readFileSync(join(directory, name));
      }
      send() {}
    },
  });
  runInThisContext(readFileSync(join(directory, "engine_bundle.js"), "utf8"));
  await setImmediate(); // it finishes starting in a promise

  const received = [];
  const port = { postMessage: (bytes) => received.push(Buffer.from(bytes)) };
  globalThis.onmessage({ data: port });
  let sequence = 0;
  return (method, ...fields) => {
    const request = encode([RPC.sequence, sequence++], [RPC.method, method], ...fields);
    port.onmessage({ data: new Uint8Array(encode([1, request])) });
    return values(Buffer.concat(received.splice(0)), 1);
  };
}

function rowsAsJson(call, sql) {
  const results = call(METHOD.query, [RPC.query, encode([1, Buffer.from(sql)])]).map((reply) =>
    checked(values(reply, RPC.queryResult)[0]),
  );
  const width = values(results[0], RESULT.column).length;
  const cells = results.flatMap((result) => values(result, RESULT.batch)).flatMap(cellsOf);
  const rows = [];
  for (let i = 0; i < cells.length; i += width) rows.push(`[${cells.slice(i, i + width)}]`);
  return `[${rows}]`;
}

const [directory, trace, ...queries] = process.argv.slice(2);
const call = await startProcessor(directory);
const content = readFileSync(trace);
for (let start = 0; start < content.length; start += PIECE_SIZE) {
  const [loaded] = call(METHOD.append, [RPC.data, content.subarray(start, start + PIECE_SIZE)]);
  checked(values(loaded, RPC.appendResult)[0]);
}
call(METHOD.finalize);
process.stdout.write(`[${queries.map((sql) => rowsAsJson(call, sql))}]\n`);
