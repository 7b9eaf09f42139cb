import { bisector } from "d3-array";
import type { Request } from "../../events/kinds.js";
import { familyOf } from "../../events/model.js";
import type { EventTable } from "../../events/table.js";
import { startOf } from "../../events/time.js";
import { SHORTEST_CACHED_PROMPT } from "./cache-rules.js";

/** The threads that start with the same tools and system prompt, as far as the logs can tell. */
export interface Prefix {
  /** Shared by the prefixes that it makes sense to compare: one harness, model and kind of thread. */
  peers: Peers;
  firsts: Request[];
  /** Every request of its threads, in time order. Each one renews the prefix. */
  uses: Request[];
}

export interface Peers {
  prefixes: Prefix[];
  /** In time order. */
  firsts: Request[];
}

/** Whether a request opens a conversation with a prompt that could have been cached. */
export function isJudgedFirst(request: Request): boolean {
  return !!request.first && !request.summed && !!request.reportsCache && request.promptTokens >= SHORTEST_CACHED_PROMPT;
}

/** First requests can be compared when this is equal. */
export function peersKey(events: EventTable, request: Request): string {
  const { harness, model, purpose, thread, toolsHash } = request;
  // Each type of subagent has a prefix of its own. OpenAI's share the main one, unless their logged tools differ.
  const agent = events.thread(thread)?.agent;
  const likeMain = purpose === "main" || (purpose === "subagent" && toolsHash !== null && familyOf(model) === "openai");
  return [harness, model, ...(likeMain ? [] : [purpose, agent])].join("\n");
}

/** Groups first requests by harness, model, version and fingerprint. */
export class Prefixes {
  readonly peers: Peers[];
  private readonly byThread = new Map<string, Prefix>();
  private readonly byFirst = new Map<Request, Prefix>();

  constructor(events: EventTable) {
    const peersByKey = new Map<string, Peers>();
    const prefixesByKey = new Map<string, Prefix>();
    for (const request of events.rows.request) {
      if (isJudgedFirst(request)) {
        const { version, toolsHash, systemHash } = request;
        const kind = peersKey(events, request);
        // Without the text, the project is the best sign of which servers and settings were loaded.
        const key = [
          kind,
          version,
          toolsHash,
          systemHash,
          toolsHash === null && systemHash === null ? request.project : "",
        ].join("\n");
        const peers = peersByKey.get(kind) ?? { prefixes: [], firsts: [] };
        const prefix = prefixesByKey.get(key) ?? { peers, firsts: [], uses: [] };
        if (!prefix.firsts.length) peers.prefixes.push(prefix);
        peersByKey.set(kind, peers);
        prefixesByKey.set(key, prefix);
        peers.firsts.push(request);
        prefix.firsts.push(request);
        this.byFirst.set(request, prefix);
        this.byThread.set(request.thread, prefix);
      }
      const prefix = this.byThread.get(request.thread);
      if (prefix && request.time !== null && request.model === prefix.firsts[0]?.model) prefix.uses.push(request);
    }
    this.peers = [...peersByKey.values()];
  }

  of(request: Request): Prefix | undefined {
    return this.byFirst.get(request) ?? this.byThread.get(request.thread);
  }
}

const byEnd = bisector((request: Request) => request.time ?? 0);

/** The last request to use a prefix that had been answered when `request` started. */
export function lastUse(prefix: Prefix, request: Request): Request | undefined {
  const start = startOf(request);
  if (start === null) return undefined;
  const index = byEnd.right(prefix.uses, start);
  return prefix.uses.slice(Math.max(0, index - 2), index).findLast((use) => use !== request);
}

/** The first requests of a list that ended before this one did, at most `limit` of them. */
export function recentBefore(firsts: Request[], request: Request, limit: number): Request[] {
  const index = byEnd.left(firsts, request.time ?? 0);
  return firsts.slice(Math.max(0, index - limit), index);
}

/** The tools and system prompt's share of a first request, where the log holds both. */
export function estimatePrefixTokens(events: EventTable, first: Request): number | null {
  const chars = (key: string | null): number =>
    events.setup(key)?.parts.reduce((sum, part) => sum + part.chars, 0) ?? 0;
  if (first.toolsHash === null || first.systemHash === null) return null;
  const prefix = chars(first.toolsHash) + chars(first.systemHash);
  return prefix
    ? Math.round((first.promptTokens * prefix) / (prefix + chars(first.preambleHash) + (first.openingChars ?? 0)))
    : null;
}
