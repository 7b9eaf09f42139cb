import { group } from "d3-array";
import { valueAt } from "../events/maps.js";
import { compareText } from "../events/rows.js";
import type { Logs } from "./logs.js";

/** Something that some of the logs cannot show, in the words of their format. */
export interface BlindSpot {
  harness: string;
  text: string;
  versions: string[];
  threads: number;
}

export function findBlindSpots(
  { events, blindSpotsOf }: Logs,
  concerns: (thread: string) => boolean = () => true,
): BlindSpot[] {
  const requests = group(events.rows.request, ({ thread }) => thread);
  const spots = new Map<string, BlindSpot>();
  for (const thread of events.rows.thread.filter(({ key }) => concerns(key))) {
    const { harness, version } = thread;
    for (const text of blindSpotsOf(thread, requests.get(thread.key) ?? [])) {
      const spot = valueAt(spots, `${harness} ${text}`, () => ({ harness, text, versions: [], threads: 0 }));
      spot.threads++;
      if (version !== null && !spot.versions.includes(version)) spot.versions.push(version);
    }
  }
  for (const { versions } of spots.values()) versions.sort(compareVersions);
  return [...spots.values()].sort((a, b) => compareText(a.harness, b.harness) || b.threads - a.threads);
}

export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
