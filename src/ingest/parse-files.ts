import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Format } from "../../parsers/format.js";
import type { DeclaredMod } from "../events/vocabulary.js";
import type { FoundFile } from "./find-files.js";
import type { ParsedFile } from "./parse-file.js";
import { bytesRead, type Finished, newQueue, type WorkQueue, work } from "./work-queue.js";

/** A thread takes about as long to start and warm up as this much takes to read. */
const BYTES_PER_THREAD = 48 << 20;
/** Beyond this the merge and the passes take most of the time, and more threads only take memory. */
const MOST_THREADS = 8;
const BREATH_MS = 50;

export interface ParseFilesOptions {
  formats: readonly Format[];
  mods: DeclaredMod[];
  /** This one included. By default, as many as the cores and the work justify. */
  threads: number | undefined;
  onProgress?(bytesRead: number, bytesToRead: number): void;
}

/** Parses files on this thread and on workers. The results are by path. */
export async function parseFiles(files: FoundFile[], options: ParseFilesOptions): Promise<Map<string, ParsedFile>> {
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const queue = newQueue(
    files.map(({ path, bytes }) => ({ path, bytes })),
    options.mods,
  );
  const results = new Map<string, ParsedFile>();
  const take = ([path, parsed]: Finished): void => void results.set(path, parsed);
  const report = (): void => options.onProgress?.(bytesRead(queue), total);

  const justified = Math.min(availableParallelism(), MOST_THREADS, Math.ceil(total / BYTES_PER_THREAD));
  const threads = Math.min(options.threads ?? justified, files.length);
  const workers = Array.from({ length: threads - 1 }, (_, at) => startWorker(queue, at + 1).on("message", take));
  const ticker = setInterval(report, BREATH_MS);
  try {
    await Promise.all([
      ...workers.map((worker) => once(worker, "exit")),
      workHere(queue, options.formats, take, report),
    ]);
    report();
    return results;
  } finally {
    clearInterval(ticker);
    for (const worker of workers) void worker.terminate();
  }
}

function startWorker(queue: WorkQueue, thread: number): Worker {
  // The caller's own flags, such as --input-type, may not suit a worker.
  return new Worker(new URL("./worker.js", import.meta.url), { workerData: { queue, thread }, execArgv: [] });
}

/** Now and then it lets the event loop turn, for the workers' messages and for the rest of the program. */
async function workHere(
  queue: WorkQueue,
  formats: readonly Format[],
  take: (finished: Finished) => void,
  report: () => void,
): Promise<void> {
  let breathed = performance.now();
  for await (const finished of work(queue, 0, formats, report)) {
    take(finished);
    if (performance.now() - breathed < BREATH_MS) continue;
    await setImmediate();
    breathed = performance.now();
  }
}
