import type { TimeFindings, TimeSpent } from "../../src/analysis/overview/time.js";
import { note, type Section } from "../document.js";
import { count, duration } from "../numbers.js";
import { numberColumn, tableOf, textColumn } from "../table.js";

export function timeSection({ model, tools }: TimeFindings): Section | undefined {
  const rows = [
    { name: "Model, per request", ...model },
    { name: "Tools, per call", ...tools },
  ].filter(({ timed }) => timed);
  if (!rows.length) return undefined;
  return {
    id: "time",
    title: "Time",
    blocks: [
      tableOf<TimeSpent & { name: string }>(rows, [
        textColumn("Waiting for", ({ name }) => name),
        numberColumn("Timed", ({ timed }) => timed, count),
        numberColumn("Median", ({ medianMs }) => medianMs, duration),
        numberColumn("Total", ({ totalMs }) => totalMs, duration),
      ]),
      note(
        "Where a log has no start time, a request is timed from the record before it, retries included.",
        "Tool time leaves out subagents and the waits for a person that the log shows, and counts parallel calls once.",
      ),
    ],
  };
}
