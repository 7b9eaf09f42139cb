import type { EventRows, Request, Row } from "../../src/events/kinds.js";
import { sortedRows } from "../../src/events/rows.js";
import type { Family } from "./family.js";
import { countsIn, HARNESS, MAYBE_COPIED } from "./keys.js";

const ACTIVITY = ["tool", "turn", "compaction", "error", "limit", "unlogged"] as const;

/** Matches a fork's copied requests to the originals, by their counts and running totals. */
export function dropCopies(rows: EventRows, family: Family, forks: Set<string>): void {
  const originals = new Map<string, Map<string, Request>>();
  const originalOf = (fork: string, key: string): Request | undefined => {
    let furthest: Request | undefined;
    for (const { ancestor, leftAt } of family.ancestors(fork)) {
      if (!originals.has(ancestor)) {
        const counted = family.requestsOf(ancestor).filter(({ id }) => id === null);
        originals.set(ancestor, new Map(counted.map((request) => [countsIn(request.key), request])));
      }
      const match = originals.get(ancestor)?.get(countsIn(key));
      if (match && (match.time ?? 0) <= leftAt) furthest = match;
    }
    return furthest;
  };

  const standIns = claimOwnWork(rows, family, originalOf);
  const forked = rows.request.filter(({ thread }) => forks.has(thread));
  const copies = new Set<string>();
  const copiers = new Set<string>();
  const copiedUntil = new Map<string, number>();
  const place = ({ thread, file }: Row): string => `${thread} ${file}`;
  for (const request of forked) {
    request.previous = standIns.get(request.previous) ?? request.previous;
    if (!request.key.endsWith(MAYBE_COPIED) || !originalOf(request.thread, request.key)) continue;
    copies.add(request.key);
    copiers.add(request.thread);
    copiedUntil.set(place(request), Math.max(request.line, copiedUntil.get(place(request)) ?? 0));
  }
  const inherited = new Set(rows.inherited.map(({ key }) => key));
  for (const request of forked) {
    const { harness, thread, previous } = request;
    if (harness !== HARNESS || !previous || !(copies.has(previous) || inherited.has(previous))) continue;
    request.previous = originalOf(thread, previous)?.key ?? previous;
  }
  if (!copies.size) return;

  const isOwn = (row: Row): boolean => !copiers.has(row.thread) || row.line > (copiedUntil.get(place(row)) ?? -1);
  rows.request = rows.request.filter(({ thread, key }) => !copiers.has(thread) || !copies.has(key));
  rows.mod = rows.mod.filter((mod) => mod.action === "loaded" || isOwn(mod));
  for (const kind of ACTIVITY) (rows[kind] as Row[]) = rows[kind].filter(isOwn);
}

/**
 * Without turn ids, a fork's opening burst is taken for a copy. Where the parent's log is here, it decides instead.
 * Returns the key of each copy's original.
 */
function claimOwnWork(
  rows: EventRows,
  family: Family,
  originalOf: (fork: string, key: string) => Request | undefined,
): Map<string | null, string> {
  const forks = new Map(
    rows.thread.filter(({ forkedFrom }) => forkedFrom).map((fork) => [`${fork.file} ${fork.forkedFrom}`, fork]),
  );
  const originals = new Map<string | null, string>();
  // A parent that is a fork itself holds copies too, which are no more its child's work than its own.
  const handedDown = new Set(
    rows.inherited.map(({ file, thread, key }) => `${forks.get(`${file} ${thread}`)?.key} ${countsIn(key)}`),
  );
  const claimed: Request[] = [];
  rows.inherited = rows.inherited.filter((copy) => {
    const fork = forks.get(`${copy.file} ${copy.thread}`);
    if (!fork || !copy.key.endsWith(MAYBE_COPIED) || !family.requestsOf(copy.thread).length) return true;
    const original = originalOf(fork.key, copy.key);
    if (original) originals.set(copy.key, original.key);
    else if (handedDown.has(`${copy.thread} ${countsIn(copy.key)}`)) return true;
    else claimed.push(Object.assign(copy, { thread: fork.key, time: fork.time }));
    return false;
  });
  if (claimed.length) rows.request = sortedRows(rows.request.concat(claimed));
  return originals;
}
