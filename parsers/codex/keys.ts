import { fingerprint } from "../../src/events/fingerprint.js";
import { isUniqueId } from "../../src/events/ids.js";

export const HARNESS = "codex";

/** An id that is not unique, or that could be taken for a key with one of the marks below, gets its thread added. */
export function idKey(thread: string, id: string): string {
  return isUniqueId(id) && /^[\w-]+$/.test(id) ? id : fingerprint(`${thread} ${id}`);
}

let latest: { thread?: string; prefix?: string } = {};

/**
 * The key of a request that has no id: its thread, and then its counts and running totals. A fork's copy of the
 * request differs only in the first half.
 */
export function countedKey(thread: string, counts: string): string {
  if (thread !== latest.thread) latest = { thread, prefix: fingerprint(thread).slice(0, 10) };
  return `${latest.prefix}.${fingerprint(counts).slice(0, 12)}`;
}

export function countsIn(key: string): string {
  return key.slice(11, 23);
}

/** Ends the key of a fork's request that only the parent's log can show to be a copy. */
export const MAYBE_COPIED = "?";

/** Ends the key of a parent's note of a guardian request, which gives way to the guardian's own log. */
export const ECHOED = ":echo";

/** Starts a `previous` that lies in another file. The ordinal where the shared history ends follows, if known. */
export const ELSEWHERE = "@";

export function loadedKey(thread: string, kind: string, name: string | null): string {
  return fingerprint(`${thread} loaded ${kind} ${name}`);
}
