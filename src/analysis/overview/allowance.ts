import { flatGroup, greatest } from "d3-array";
import type { Row } from "../../events/kinds.js";
import { compareText } from "../../events/rows.js";
import { MINUTE_MS } from "../../events/time.js";
import type { Logs } from "../logs.js";
import { shortener } from "../sessions.js";

type Limit = Row<"limit">;

/** One rate-limit window of a subscription, at its fullest. */
export interface Allowance {
  limitId: string | null;
  windowMinutes: number | null;
  peakPercent: number;
  peakDay: string | null;
  /** How far the reading rose while each session ran, in the window that held the peak. Largest first. */
  sessions: { session: string; shortId: string; percentPoints: number }[];
}

const SESSIONS_NAMED = 3;
/** A window's reset time drifts a little from reading to reading. */
const RESET_DRIFT = 0.05;

export function findAllowance({ events, calendar }: Logs): Allowance[] {
  const shorten = shortener(events);
  return flatGroup(
    events.rows.limit,
    ({ limitId }) => limitId,
    ({ windowMinutes }) => windowMinutes,
  )
    .flatMap(([limitId, windowMinutes, readings]) => {
      const peak = greatest(readings, ({ usedPercent }) => usedPercent);
      if (!peak?.usedPercent) return [];
      const sessions = [...risesBySession(readings.filter((reading) => inWindowOf(peak, reading)))]
        .sort(([idA, a], [idB, b]) => b - a || compareText(idA, idB))
        .slice(0, SESSIONS_NAMED)
        .map(([session, percentPoints]) => ({ session, shortId: shorten(session), percentPoints }));
      return {
        limitId,
        windowMinutes,
        peakPercent: peak.usedPercent,
        peakDay: peak.time === null ? null : calendar.dayOf(peak.time),
        sessions,
      };
    })
    .sort((a, b) => b.peakPercent - a.peakPercent || (b.windowMinutes ?? 0) - (a.windowMinutes ?? 0));
}

function inWindowOf(peak: Limit, { time, resetsAt }: Limit): boolean {
  const windowMs = (peak.windowMinutes ?? 0) * MINUTE_MS;
  if (resetsAt !== null && peak.resetsAt !== null) return Math.abs(resetsAt - peak.resetsAt) <= RESET_DRIFT * windowMs;
  return time !== null && peak.time !== null && time <= peak.time && peak.time - time <= windowMs;
}

/** A session's first reading includes whatever was used elsewhere before it, so that rise goes to nobody. */
function risesBySession(readings: Limit[]): Map<string, number> {
  const rises = new Map<string, number>();
  const seen = new Set<string>();
  let highest = 0;
  for (const { session, usedPercent } of readings) {
    if (seen.has(session) && usedPercent > highest)
      rises.set(session, (rises.get(session) ?? 0) + usedPercent - highest);
    seen.add(session);
    highest = Math.max(highest, usedPercent);
  }
  return rises;
}
