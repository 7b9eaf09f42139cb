import { InputError } from "../../events/input-error.js";
import type { CacheAudit } from "./cache.js";
import { isWaste } from "./summary.js";

/** A limit for CI: at most this many cold first requests or wasted dollars, or at least this hit rate. */
export interface Gate {
  measure: "cold" | "waste" | "hit-rate";
  limit: number;
  /** The limit is a share from 0 to 1: of first requests, of cost or of input. */
  isShare: boolean;
}

export interface GateResult extends Gate {
  /** Null when the logs cannot say, which fails: a gate must not pass on what it did not measure. */
  value: number | null;
  passed: boolean;
}

export function parseGate(text: string): Gate {
  const [, measure, amount, percent] =
    /^(cold|waste|hit-rate)=\$?(\d+(?:\.\d+)?)(%?)$/.exec(text.replaceAll(" ", "")) ?? [];
  if (!measure || (measure === "hit-rate" && !percent && Number(amount) > 1)) {
    throw new InputError(
      `--fail-on "${text}" is not a limit. Use cold=0, cold=10%, waste=2.50, waste=5% or hit-rate=90%.`,
    );
  }
  return {
    measure: measure as Gate["measure"],
    limit: Number(amount) / (percent ? 100 : 1),
    isShare: !!percent || measure === "hit-rate",
  };
}

export function checkGate(gate: Gate, audit: CacheAudit): GateResult {
  const value = measure(gate, audit);
  return {
    ...gate,
    value,
    passed: value !== null && (gate.measure === "hit-rate" ? value >= gate.limit : value <= gate.limit),
  };
}

function measure(
  { measure, isShare }: Gate,
  { firstRequests, waste, totals, misses, coverage }: CacheAudit,
): number | null {
  if (measure === "hit-rate" || totals.hitRate === null) return totals.hitRate;
  // A sum of requests is never judged.
  if (coverage.summedRequests === totals.requests) return null;
  if (measure === "cold") return isShare ? firstRequests.cold / (firstRequests.requests || 1) : firstRequests.cold;
  if (misses.some(({ missUsd, cause }) => missUsd === null && isWaste(cause))) return null;
  return isShare && waste.requests ? waste.share : waste.missUsd;
}
