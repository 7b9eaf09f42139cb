import type { Request } from "../../events/kinds.js";
import { type EventTable, slotOf } from "../../events/table.js";
import { endTogether, startOf } from "../../events/time.js";
import type { Purpose } from "../../events/vocabulary.js";
import { cachedTokens, gapBetween } from "./cache-rules.js";

/** A call aside has a prompt of its own making, so nothing says what it should have read. */
const CONVERSATION = new Set<Purpose>(["main", "subagent", "guardian", "review", "warmup"]);

export function isConversation(request: Request): boolean {
  return CONVERSATION.has(request.purpose) && !request.summed && request.promptTokens > 0;
}

export interface Continuation {
  request: Request;
  previous: Request;
  /** Since the predecessor's prefix was last used: by itself, a sibling branch or a warming call. */
  gapMs: number | null;
  /** What the request could have read and did not. Small or negative on a hit. */
  shortfall: number;
}

const found = new WeakMap<EventTable, Continuation[]>();

/** Each request of a conversation that continues another, in time order. */
export function continuationsIn(events: EventTable): readonly Continuation[] {
  const continuations = found.get(events) ?? findContinuations(events);
  found.set(events, continuations);
  return continuations;
}

function findContinuations(events: EventTable): Continuation[] {
  const continuations: Continuation[] = [];
  const renewals = events.slots<Request | undefined>(undefined);
  for (const request of events.rows.request) {
    const previous = events.previousOf(request);
    if (!previous || previous === request) continue;
    const lastUse = lastUseOf(previous, request, renewals);
    if (request.model === previous.model) renewals[slotOf(previous)] = request;
    if (!isConversation(request) || !request.reportsCache || previous.summed) continue;
    const shortfall = Math.min(cachedTokens(previous), request.promptTokens) - request.cacheReadTokens;
    const timed = !isRestamped(request, previous) && !isRestamped(previous, events.previousOf(previous));
    continuations.push({ request, previous, gapMs: timed ? gapBetween(lastUse, request) : null, shortfall });
  }
  return continuations;
}

/** Whatever went on from a request on another branch sent its prefix again. */
function lastUseOf(previous: Request, request: Request, renewals: (Request | undefined)[]): Request {
  let last = previous;
  for (let steps = 0; steps < renewals.length; steps++) {
    const next = renewals[slotOf(last)];
    if (!next || next === previous || (startOf(next) ?? 0) > (startOf(request) ?? 0)) break;
    last = next;
  }
  return last;
}

function isRestamped(request: Request, previous: Request | undefined): boolean {
  return request.traceFile === null && previous !== undefined && endTogether(request, previous);
}
