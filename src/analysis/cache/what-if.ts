import type { Request } from "../../events/kinds.js";
import { familyOf } from "../../events/model.js";
import type { EventTable } from "../../events/table.js";
import { HOUR_MS, MINUTE_MS } from "../../events/time.js";
import type { Rates } from "../../events/vocabulary.js";
import { cachedTokens, lifetimeOf } from "../misses/cache-rules.js";
import { continuationsIn } from "../misses/continuations.js";
import { roundUsd, share } from "../totals.js";

/** The priced Anthropic requests that used the cache, replayed with their real gaps under each lifetime. */
export interface LifetimeWhatIf {
  requests: number;
  paidUsd: number;
  fiveMinutesUsd: number;
  oneHourUsd: number;
  cheaper: "5m" | "1h";
  /** Between the two lifetimes. */
  differenceUsd: number;
  /** What the cheaper one would have saved on what was paid. Zero when it was already in use. */
  savingUsd: number;
  savingShare: number | null;
  /** The pauses that only the longer lifetime survives. */
  gapsBetween: number;
}

const SHORT_MS = 5 * MINUTE_MS;

export function replayLifetimes(events: EventTable): LifetimeWhatIf | null {
  const requests = events.rows.request.filter(
    (request) => request.rates && !request.summed && familyOf(request.model) === "anthropic" && cachedTokens(request),
  );
  if (!requests.length) return null;
  const pauses = new Map<Request, Pause>();
  const floors = new Map(
    requests.filter(({ first }) => first).map(({ thread, cacheReadTokens }) => [thread, cacheReadTokens]),
  );
  for (const { request, previous, gapMs } of continuationsIn(events)) {
    if (gapMs === null || gapMs <= SHORT_MS || familyOf(request.model) !== "anthropic") continue;
    pauses.set(request, {
      gapMs,
      lifetimeMs: lifetimeOf(previous, events, null).ms,
      floorTokens: floors.get(request.thread) ?? 0,
    });
  }

  let [paidUsd, fiveMinutesUsd, oneHourUsd, gapsBetween] = [0, 0, 0, 0];
  for (const request of requests) {
    const rates = request.rates as Rates;
    const pause = pauses.get(request);
    const unaffectedUsd = (request.costUsd ?? 0) - (request.cacheReadUsd ?? 0) - (request.cacheWriteUsd ?? 0);
    const usdUnder = (lifetimeMs: number, writeRate: number): number => {
      const read = pause ? readUnder(request, pause, lifetimeMs) : request.cacheReadTokens;
      return (
        unaffectedUsd +
        read * rates.cacheRead +
        (request.cacheReadTokens + (request.cacheWriteTokens ?? 0) - read) * writeRate
      );
    };
    paidUsd += request.costUsd ?? 0;
    fiveMinutesUsd += usdUnder(SHORT_MS, rates.cacheWrite);
    oneHourUsd += usdUnder(HOUR_MS, rates.cacheWriteLong);
    if (pause && pause.gapMs <= HOUR_MS) gapsBetween++;
  }
  const savingUsd = roundUsd(Math.max(0, paidUsd - Math.min(fiveMinutesUsd, oneHourUsd)));
  return {
    requests: requests.length,
    paidUsd: roundUsd(paidUsd),
    fiveMinutesUsd: roundUsd(fiveMinutesUsd),
    oneHourUsd: roundUsd(oneHourUsd),
    cheaper: oneHourUsd < fiveMinutesUsd ? "1h" : "5m",
    differenceUsd: roundUsd(Math.abs(fiveMinutesUsd - oneHourUsd)),
    savingUsd,
    savingShare: share(savingUsd, paidUsd),
    gapsBetween,
  };
}

interface Pause {
  gapMs: number;
  lifetimeMs: number;
  /** What other sessions kept warm, going by what this thread's first request read. */
  floorTokens: number;
}

/** Only a pause that one lifetime survives and the other does not changes what is read. */
function readUnder(request: Request, { gapMs, lifetimeMs, floorTokens }: Pause, replayedMs: number): number {
  const read = request.cacheReadTokens;
  if (gapMs > replayedMs) return gapMs <= lifetimeMs ? Math.min(read, floorTokens) : read;
  const regained =
    request.missCause === "idle-expired" ? Math.min(request.missTokens ?? 0, request.cacheWriteTokens ?? 0) : 0;
  return read + regained;
}
