import { group } from "d3-array";
import type { Request } from "../../events/kinds.js";
import { isoTime } from "../../events/time.js";
import { uncachedTokens } from "../../prices/cost.js";
import { type BlindSpot, findBlindSpots } from "../blind-spots.js";
import { type Coverage, coverageOf } from "../coverage.js";
import type { Logs } from "../logs.js";
import { couldStartCold } from "../misses/prefixes.js";
import { Breakdown, type Totals } from "../totals.js";
import { type ColdGroup, findColdGroups } from "./cold-starts.js";
import { type Miss, type MissSummary, missesOf, summariseMisses } from "./summary.js";
import { type LifetimeWhatIf, replayLifetimes } from "./what-if.js";

export interface CacheFindings extends MissSummary {
  coldGroups: ColdGroup[];
  whatIf: LifetimeWhatIf | null;
}

export interface CacheAudit extends CacheFindings {
  totals: Totals;
  firstRequests: { requests: number; cold: number };
  /** Every miss, dearest first. */
  misses: Miss[];
  /** What the logs of the unexplained misses cannot show. */
  blindSpots: BlindSpot[];
  /** When the logs hold one session: its requests in time order. */
  requests: CachedRequest[] | null;
  coverage: Coverage;
}

export interface CachedRequest
  extends Pick<
    Request,
    "thread" | "purpose" | "model" | "promptTokens" | "cacheReadTokens" | "cacheWriteTokens" | "costUsd"
  > {
  /** From 1, as the report numbers them. */
  number: number;
  time: string | null;
  /** In the report's time zone. */
  clock: string | null;
  uncachedTokens: number;
  miss: Miss | null;
}

/** The part of the audit that `analyze` shows too. */
export function findCache({ events }: Logs, totals: Totals): CacheFindings {
  return {
    ...summariseMisses(events, totals),
    coldGroups: findColdGroups(events, totals.costUsd),
    whatIf: replayLifetimes(events),
  };
}

/** Which requests missed the cache, why, and at what cost. */
export function auditCache(logs: Logs): CacheAudit {
  const { events, calendar } = logs;
  const requests = events.rows.request;
  const totals = new Breakdown(events, { harness: ({ harness }) => harness }).total();
  const missOf = missesOf(events);
  const missed = requests.filter(({ missCause }) => missCause !== null);
  const firsts = requests.filter(couldStartCold);
  const unexplained = new Set(missed.filter(({ missCause }) => missCause === "unknown").map(({ thread }) => thread));
  const listed = (request: Request, index: number): CachedRequest => {
    const { thread, purpose, model, promptTokens, cacheReadTokens, cacheWriteTokens, costUsd, time } = request;
    return {
      number: index + 1,
      time: isoTime(time),
      clock: time === null ? null : calendar.clockOf(time),
      ...{ thread, purpose, model, promptTokens, cacheReadTokens, cacheWriteTokens },
      uncachedTokens: uncachedTokens(request),
      costUsd,
      miss: request.missCause ? missOf(request) : null,
    };
  };
  return {
    totals,
    firstRequests: {
      requests: firsts.length,
      cold: firsts.filter(({ cacheReadTokens, missCause }) => !cacheReadTokens && missCause).length,
    },
    ...findCache(logs, totals),
    misses: missed.map(missOf).sort((a, b) => (b.missUsd ?? 0) - (a.missUsd ?? 0) || b.missTokens - a.missTokens),
    blindSpots: findBlindSpots(logs, (thread) => unexplained.has(thread)),
    requests: group(requests, ({ session }) => session).size === 1 ? requests.map(listed) : null,
    coverage: coverageOf(logs),
  };
}
