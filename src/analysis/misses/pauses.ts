import type { Request } from "../../events/kinds.js";
import { familyOf } from "../../events/model.js";
import { MINUTE_MS } from "../../events/time.js";
import type { Continuation } from "./continuations.js";
import type { Prefixes } from "./prefixes.js";

export const SHORT_LIFETIME_MS = 5 * MINUTE_MS;

/** A pause rests on requests that a filter may leave out, so it is noted while all of them are judged. */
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
    request.pause = { gapMs, lifetimeMs: lifetimeMsOf(previous), floorTokens: floors.get(request.thread) ?? 0 };
  }
}
