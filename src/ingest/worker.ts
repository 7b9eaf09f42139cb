import { parentPort, workerData } from "node:worker_threads";
import { FORMATS } from "../../parsers/registry.js";
import { work } from "./work-queue.js";

const { queue, thread } = workerData;
for await (const finished of work(queue, thread, FORMATS)) parentPort?.postMessage(finished, [finished[1].rows.buffer]);
