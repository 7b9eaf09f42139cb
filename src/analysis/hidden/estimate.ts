import { rollup } from "d3-array";
import type { Request, Row } from "../../events/kinds.js";
import type { EventTable } from "../../events/table.js";
import { MINUTE_MS } from "../../events/time.js";
import type { PriceList } from "../logs.js";

type Sign = Row<"unlogged">;

export interface Range {
  low: number;
  high: number;
}

export interface Estimate {
  sign: Sign;
  calls: Range;
  promptTokens: Range;
  outputTokens: Range;
  costUsd: Range | null;
}

/** How far a traced call may be from its sign, when the trace puts it in a session of its own. */
const NEAR_MS = 5 * MINUTE_MS;

/** Sizes each sign of an unlogged call, apart from those whose call a trace measured. */
export function estimateCalls(events: EventTable, prices: Pick<PriceList, "standardRates">): Estimate[] {
  const signs = events.rows.unlogged;
  if (!signs.length) return [];
  const traced = rollup(
    events.rows.request.filter(({ origin, purpose }) => origin === "trace" && purpose !== "main"),
    (calls) => new Set(calls),
    ({ purpose }) => purpose,
  );
  const isMeasured = (sign: Sign): boolean => {
    const calls = traced.get(sign.purpose) ?? new Set();
    for (const call of calls) if (isCallOf(sign, call)) return calls.delete(call);
    return false;
  };
  return signs
    .filter((sign) => !isMeasured(sign))
    .map((sign) => estimateOf(sign, events.request(sign.request), prices));
}

function isCallOf(sign: Sign, call: Request): boolean {
  const isNear = sign.time !== null && call.time !== null && Math.abs(call.time - sign.time) <= NEAR_MS;
  return call.session === sign.session || isNear;
}

function estimateOf(sign: Sign, context: Request | undefined, prices: Pick<PriceList, "standardRates">): Estimate {
  const contextTokens = context && !context.summed ? context.promptTokens : 0;
  const model = sign.model ?? context?.model ?? null;
  const standard = model === null ? null : prices.standardRates(model, sign.time);
  const rates = context?.model === model ? (context?.rates ?? standard) : standard;
  const cost = (isCached: boolean, promptTokens: number, outputTokens: number): number => {
    if (!rates) return 0;
    const cachedRate = isCached ? rates.cacheRead : rates.input;
    // With no context to resend, it is the call's own prompt that may be cached.
    return (
      contextTokens * cachedRate + promptTokens * (context ? rates.input : cachedRate) + outputTokens * rates.output
    );
  };
  const range = (low: number, high: number): Range => ({ low: sign.certain ? low : 0, high });
  return {
    sign,
    calls: range(1, 1),
    promptTokens: range(contextTokens + sign.promptTokensLow, contextTokens + sign.promptTokensHigh),
    outputTokens: range(sign.outputTokensLow, sign.outputTokensHigh),
    costUsd:
      rates &&
      range(
        cost(sign.cached !== false, sign.promptTokensLow, sign.outputTokensLow),
        cost(sign.cached === true, sign.promptTokensHigh, sign.outputTokensHigh),
      ),
  };
}
