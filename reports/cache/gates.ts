import type { GateResult } from "../../src/analysis/cache/gates.js";
import { count, preciseUsd } from "../numbers.js";

const UNMEASURED: Record<GateResult["measure"], string> = {
  "hit-rate": "report no caching",
  cold: "report no caching, or hold only sums of requests",
  waste: "report no caching, hold only sums of requests, or have misses with no price",
};

/** Why a gate failed, with enough digits that the value never rounds to the limit. */
export function gateText({ measure, limit, isShare, value }: GateResult): string {
  const name = { cold: "cold first requests", waste: "waste", "hit-rate": "hit rate" }[measure];
  if (value === null) return `${name} cannot be measured: the logs ${UNMEASURED[measure]}`;
  const rounded = (amount: number): string =>
    isShare ? `${Number((amount * 100).toFixed(2))}%` : measure === "waste" ? preciseUsd(amount) : count(amount);
  const exact = (amount: number): string =>
    isShare ? `${Number((amount * 100).toFixed(8))}%` : `${measure === "waste" ? "$" : ""}${Number(amount.toFixed(8))}`;
  const format = rounded(value) === rounded(limit) ? exact : rounded;
  return `${name} ${format(value)}, ${measure === "hit-rate" ? "below" : "above"} the limit of ${format(limit)}`;
}
