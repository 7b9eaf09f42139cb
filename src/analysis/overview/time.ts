import { quantileSorted, sum } from "d3-array";
import type { ToolCall } from "../../events/kinds.js";
import type { EventTable } from "../../events/table.js";
import { INSTANT_MS } from "../../events/time.js";

export interface TimeSpent {
  /** The requests or calls whose duration is known. */
  timed: number;
  medianMs: number | null;
  totalMs: number;
}

export interface TimeFindings {
  model: TimeSpent;
  /** In the total, calls that ran at once in a thread count once. */
  tools: TimeSpent;
}

/** A question waits for a person, an agent call for other requests, and a nested call is inside its script's time. */
export function isToolWork({ nested, group }: ToolCall): boolean {
  return !nested && group !== "ask" && group !== "agent";
}

export function findTime({ rows }: EventTable): TimeFindings {
  const model: number[] = [];
  for (const { startTime, time, summed } of rows.request) {
    if (startTime !== null && time !== null && time - startTime >= INSTANT_MS && !summed) model.push(time - startTime);
  }
  const calls = rows.tool.filter((call) => call.durationMs !== null && isToolWork(call));
  return {
    model: { timed: model.length, medianMs: medianOf(model), totalMs: sum(model) },
    tools: {
      timed: calls.length,
      medianMs: medianOf(calls.map(({ durationMs }) => durationMs ?? 0)),
      totalMs: busyMs(calls),
    },
  };
}

/** A native sort is quicker here than the selection that d3's `median` does. */
function medianOf(durations: number[]): number | null {
  return quantileSorted(Array.from(new Float64Array(durations).sort()), 0.5) ?? null;
}

/** The time during which a thread had a call running, summed over threads. Calls are in time order. */
export function busyMs(calls: ToolCall[]): number {
  const busyUntil = new Map<string, number>();
  let total = 0;
  for (const { thread, time, durationMs } of calls) {
    if (time === null) {
      total += durationMs ?? 0;
      continue;
    }
    const from = Math.max(time, busyUntil.get(thread) ?? time);
    const to = time + (durationMs ?? 0);
    total += Math.max(0, to - from);
    busyUntil.set(thread, Math.max(from, to));
  }
  return total;
}
