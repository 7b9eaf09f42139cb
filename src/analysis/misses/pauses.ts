import type { Request } from "../../events/kinds.js";
import { familyOf } from "../../events/model.js";
import { MINUTE_MS } from "../../events/time.js";
import type { Continuation } from "./continuations.js";
import type { Prefixes } from "./prefixes.js";

export const SHORT_LIFETIME_MS = 5 * MINUTE_MS;

/** A gap before an Anthropic request that the short lifetime does not survive. */
export interface Pause {
  gapMs: number;
  lifetimeMs: number;
  /** What other sessions kept warm, going by what this thread's first request read. */
  floorTokens: number;
}

// A pause rests on requests that a filter may leave out, so it is noted when all of them are judged.
const pauses = new WeakMap<Request, Pause>();

export function notePauses(
  continuations: Continuation[],
  prefixes: Prefixes,
  lifetimeMsOf: (request: Request) => number,
): void {
  const floors = new Map(
    prefixes.peers.flatMap(({ firsts }) => firsts).map(({ thread, cacheReadTokens }) => [thread, cacheReadTokens]),
  );
  for (const { request, previous, gapMs } of continuations) {
    if (gapMs === null || gapMs <= SHORT_LIFETIME_MS || familyOf(request.model) !== "anthropic") continue;
    pauses.set(request, { gapMs, lifetimeMs: lifetimeMsOf(previous), floorTokens: floors.get(request.thread) ?? 0 });
  }
}

export function pauseBefore(request: Request): Pause | undefined {
  return pauses.get(request);
}
