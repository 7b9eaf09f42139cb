import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import { sum } from "d3-array";
import { aligned } from "./packed-rows.js";
import type { FileNotes } from "./parse-file.js";

// An index file is a checksum of the rest, the length of its contents list, the list in JSON, and then each entry's
// packed rows. It is only ever replaced whole, so two runs at once cannot mix their work.

export interface IndexEntry {
  stamp: string;
  notes: FileNotes;
  blocks: Uint8Array[];
}

interface Contents {
  readerHash: string;
  entries: [path: string, stamp: string, notes: FileNotes, rowBytes: number][];
}

const HEADER_BYTES = 8;

/** The entries by path. There are none when the file is missing, damaged or written by other code. */
export function readIndexFile(path: string, readerHash: string): Map<string, IndexEntry> {
  const entries = new Map<string, IndexEntry>();
  try {
    const bytes = readFileSync(path);
    if (bytes.readUInt32LE(0) !== crc32(bytes.subarray(4))) return entries;
    let at = HEADER_BYTES + bytes.readUInt32LE(4);
    const contents: Contents = JSON.parse(bytes.toString("utf8", HEADER_BYTES, at));
    if (contents.readerHash !== readerHash) return entries;
    for (const [file, stamp, notes, rowBytes] of contents.entries) {
      entries.set(file, { stamp, notes, blocks: [bytes.subarray(at, at + rowBytes)] });
      at += rowBytes;
    }
    return entries;
  } catch {
    return new Map();
  }
}

export function writeIndexFile(path: string, readerHash: string, entries: Map<string, IndexEntry>): void {
  const contents: Contents = {
    readerHash,
    entries: [...entries].map(([file, { stamp, notes, blocks }]) => [
      file,
      stamp,
      notes,
      sum(blocks, ({ length }) => length),
    ]),
  };
  const json = JSON.stringify(contents);
  // Packed rows must start at a multiple of four bytes.
  const head = Buffer.alloc(HEADER_BYTES + aligned(Buffer.byteLength(json)), " ");
  head.write(json, HEADER_BYTES);
  head.writeUInt32LE(head.length - HEADER_BYTES, 4);
  const packs = [...entries.values()].flatMap(({ blocks }) => blocks).filter(({ length }) => length);
  const checksum = packs.reduce((before, pack) => crc32(pack, before), crc32(head.subarray(4)));
  head.writeUInt32LE(checksum, 0);

  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    const descriptor = openSync(temporary, "wx", 0o600);
    try {
      for (const piece of [head, ...packs]) writeFileSync(descriptor, piece);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
