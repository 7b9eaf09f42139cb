import { parentPort, workerData } from "node:worker_threads";
import { FORMATS } from "../../parsers/registry.js";
import { work } from "./work-queue.js";

const { queue, thread } = workerData;
for await (const finished of work(queue, thread, FORMATS)) {
  const handedOver = finished[1].blocks.map(({ buffer }) => buffer);
  parentPort?.postMessage(finished, handedOver);
}
