import { deviation, flatGroup, mean } from "d3-array";
import { UNKNOWN_MODEL } from "../../events/model.js";
import { compareText } from "../../events/rows.js";
import type { EventTable } from "../../events/table.js";
import { firstRequestsOf } from "../context/first-requests.js";

/** The first requests of one harness and model. Those of subagents, which carry less, are kept apart. */
export interface FirstRequestSizes {
  harness: string;
  model: string;
  subagent: boolean;
  requests: number;
  meanTokens: number;
  /** The sample standard deviation. Null for a single request. */
  sdTokens: number | null;
  /** How many read nothing from the cache. Null when the provider reports no caching. */
  cold: number | null;
}

export function findFirstRequestSizes(events: EventTable): FirstRequestSizes[] {
  return flatGroup(
    firstRequestsOf(events),
    ({ harness }) => harness,
    ({ model }) => model ?? UNKNOWN_MODEL,
    ({ purpose }) => purpose === "subagent",
  )
    .map(([harness, model, subagent, requests]) => ({
      harness,
      model,
      subagent,
      requests: requests.length,
      meanTokens: mean(requests, ({ promptTokens }) => promptTokens) ?? 0,
      sdTokens: deviation(requests, ({ promptTokens }) => promptTokens) ?? null,
      cold: requests.some(({ reportsCache }) => reportsCache)
        ? requests.filter(({ reportsCache, cacheReadTokens }) => reportsCache && !cacheReadTokens).length
        : null,
    }))
    .sort(
      (a, b) =>
        Number(a.subagent) - Number(b.subagent) ||
        b.requests - a.requests ||
        compareText(a.harness + a.model, b.harness + b.model),
    );
}
