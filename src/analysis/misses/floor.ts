import type { Request } from "../../events/kinds.js";
import type { MissDetail } from "../../events/miss.js";
import type { EventTable } from "../../events/table.js";
import { cachedTokens, roundingTokens } from "./cache-rules.js";
import { estimatePrefixTokens, type Prefix, type Prefixes } from "./prefixes.js";

/** Characters predict tokens only roughly. */
const ESTIMATE_TOLERANCE = 0.1;
const ANCESTORS_SEARCHED = 500;

/** Learns each setup's floor: what is still read when only its tools and system prompt are cached. */
export class Floors {
  private readonly floors = new Map<Prefix | string, Set<number>>();

  /** A floor is what first requests read, or a constant below their size that misses fall to again and again. */
  constructor(
    private readonly events: EventTable,
    private readonly prefixes: Prefixes,
    misses: Request[],
  ) {
    for (const prefix of prefixes.peers.flatMap((peers) => peers.prefixes)) {
      this.floors.set(prefix, new Set(prefix.firsts.map((first) => first.cacheReadTokens)));
    }
    const firstFall = new Map<string, string>();
    for (const request of misses) {
      const setup = `${request.harness} ${request.model} ${request.version}`;
      const fall = `${setup} ${request.cacheReadTokens}`;
      const opening = prefixes.of(request)?.firsts[0]?.promptTokens ?? Number.POSITIVE_INFINITY;
      if (request.cacheReadTokens > opening) continue;
      if ((firstFall.get(fall) ?? request.key) === request.key) firstFall.set(fall, request.key);
      else this.floors.set(setup, (this.floors.get(setup) ?? new Set<number>()).add(request.cacheReadTokens));
    }
  }

  fellTo(request: Request): MissDetail["fellTo"] {
    if (!request.cacheReadTokens) return "zero";
    if (request.first) return "part";
    if (this.isFloor(request)) return "floor";
    return this.isEarlierRequest(request) ? "earlier-request" : "part";
  }

  private isFloor(request: Request): boolean {
    const read = request.cacheReadTokens;
    const prefix = this.prefixes.of(request);
    if (this.floors.get(`${request.harness} ${request.model} ${request.version}`)?.has(read)) return true;
    if (!prefix?.firsts[0]) return false;
    const estimate = estimatePrefixTokens(this.events, prefix.firsts[0]);
    return (
      !!this.floors.get(prefix)?.has(read) ||
      (estimate !== null && Math.abs(read - estimate) <= ESTIMATE_TOLERANCE * estimate)
    );
  }

  private isEarlierRequest(request: Request): boolean {
    let ancestor = this.events.previousOf(request);
    for (let steps = 0; ancestor && steps < ANCESTORS_SEARCHED; steps++) {
      const excess = cachedTokens(ancestor) - request.cacheReadTokens;
      if (Math.abs(excess) <= roundingTokens(request)) return true;
      if (excess < 0) return false;
      ancestor = this.events.previousOf(ancestor);
    }
    return false;
  }
}
