import type { Format } from "../../parsers/format.js";
import type { DeclaredMod } from "../events/vocabulary.js";
import { type ParsedFile, parseFile } from "./parse-file.js";

interface QueuedFile {
  path: string;
  bytes: number;
}

/**
 * Files to parse, shared by all threads. Each takes the next one when it is free: first the large ones, so that all
 * threads end together, and then the rest by path, from one end or the other. So a thread mostly keeps to one harness,
 * and the engine need not optimise every parser for every thread.
 */
export interface WorkQueue {
  files: QueuedFile[];
  /** How many of the files, at the front, are large. */
  large: number;
  mods: DeclaredMod[];
  /** Shared memory. */
  counters: BigInt64Array;
}

export type Finished = [path: string, parsed: ParsedFile];

const [FILES_TAKEN, TAKEN_FROM_FRONT, TAKEN_FROM_BACK, BYTES_READ] = [0, 1, 2, 3];
/** A file is large when it has more than this share of the bytes. */
const LARGE_SHARE = 0.01;

/** `files` are in the order of their paths. */
export function newQueue(files: QueuedFile[], mods: DeclaredMod[]): WorkQueue {
  const largeBytes = LARGE_SHARE * files.reduce((sum, { bytes }) => sum + bytes, 0);
  const large = files.filter(({ bytes }) => bytes > largeBytes).sort((a, b) => b.bytes - a.bytes);
  return {
    files: [...large, ...files.filter(({ bytes }) => bytes <= largeBytes)],
    large: large.length,
    mods,
    counters: new BigInt64Array(new SharedArrayBuffer(32)),
  };
}

/** The index of the next file for a thread, or undefined when none is left. */
function take({ files, large, counters }: WorkQueue, thread: number): number | undefined {
  const count = (counter: number): number => Number(Atomics.add(counters, counter, 1n));
  const taken = count(FILES_TAKEN);
  if (taken >= files.length) return undefined;
  if (taken < large) return taken;
  return thread % 2 ? files.length - 1 - count(TAKEN_FROM_BACK) : large + count(TAKEN_FROM_FRONT);
}

export function bytesRead({ counters }: WorkQueue): number {
  return Number(Atomics.load(counters, BYTES_READ));
}

/** Parses files until none is left to take. */
export async function* work(
  queue: WorkQueue,
  thread: number,
  formats: readonly Format[],
  onRead?: () => void,
): AsyncGenerator<Finished> {
  const { files, mods, counters } = queue;
  for (let index = take(queue, thread); index !== undefined; index = take(queue, thread)) {
    const file = files[index] as QueuedFile;
    let counted = 0;
    const onPosition = (position: number): void => {
      const reached = Math.max(counted, Math.min(position, file.bytes));
      Atomics.add(counters, BYTES_READ, BigInt(reached - counted));
      counted = reached;
      onRead?.();
    };
    const parsed = await parseFile(file.path, { formats, mods, onPosition });
    onPosition(file.bytes);
    yield [file.path, parsed];
  }
}
