import type { EventTable } from "../../events/table.js";
import { findHiddenCalls, type HiddenCalls } from "../hidden/hidden-calls.js";
import type { Logs } from "../logs.js";
import { activeSessions } from "../sessions.js";
import { type ContextDifference, findContextDifference } from "./difference.js";
import { type FirstRequestGroup, findFirstRequests } from "./first-requests.js";
import { findRent, type Rent } from "./rent.js";

export interface LogSet {
  /** Null when the logs are not split into sets. */
  name: string | null;
  events: EventTable;
}

export interface SetContext {
  name: string | null;
  sessions: number;
  firstRequests: FirstRequestGroup[];
  rent: Rent;
  hiddenCalls: HiddenCalls;
  /** From the baseline. Null on the baseline itself, and where either lacks a first request. */
  difference: ContextDifference | null;
}

export interface ContextFindings {
  /** The first is the baseline. */
  sets: SetContext[];
}

/** What first requests carry and what resending it costs, for all the logs or for each of some sets of them. */
export function findContext(
  { events, prices }: Pick<Logs, "events" | "prices">,
  sets: readonly LogSet[] = [{ name: null, events }],
): ContextFindings {
  const [baseline] = sets;
  return {
    sets: sets.map(({ name, events }, index) => ({
      name,
      sessions: activeSessions(events.rows).size,
      firstRequests: findFirstRequests(events),
      rent: findRent(events),
      hiddenCalls: findHiddenCalls({ events, prices }),
      difference: baseline && index > 0 ? findContextDifference(baseline.events, events) : null,
    })),
  };
}
