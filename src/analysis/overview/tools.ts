import { median, sum } from "d3-array";
import type { ToolCall } from "../../events/kinds.js";
import { append, valueAt } from "../../events/maps.js";
import { compareText } from "../../events/rows.js";
import type { EventTable } from "../../events/table.js";
import type { ToolGroup } from "../../events/vocabulary.js";
import { shortener } from "../sessions.js";
import { share } from "../totals.js";

interface CallCounts {
  calls: number;
  failed: number;
  /** Calls that the thread had already made, with the same result. */
  repeated: number;
  /** Null when no result has a logged size. */
  resultChars: number | null;
}

export interface ToolUse extends CallCounts {
  harness: string;
  name: string;
  group: ToolGroup;
  /** Called from inside code-mode scripts. */
  nested: boolean;
  /** Of the calls whose outcome is logged. */
  failureRate: number | null;
  meanResultChars: number | null;
  largestResultChars: number | null;
}

export interface ToolFindings {
  /** The calls that the model made, scripts among them. */
  calls: number;
  failed: number;
  repeated: number;
  scripts: number;
  nestedCalls: number;
  edits: { byEditTool: number; byShell: number; shellShare: number | null };
  /** Most called first. */
  byTool: ToolUse[];
  /** Over the sessions that called any. */
  medianCallsPerSession: number | null;
  busiestSessions: (CallCounts & { session: string; shortId: string })[];
}

/** What is counted of some calls, of which `first` is one. */
class CallTally {
  calls = 0;
  failed = 0;
  judged = 0;
  repeated = 0;
  writes = 0;
  sized = 0;
  chars = 0;
  largestChars = 0;

  constructor(readonly first: ToolCall) {}

  add({ failed, repeated, writesFiles, resultChars }: ToolCall): void {
    this.calls++;
    if (failed) this.failed++;
    if (failed !== null) this.judged++;
    if (repeated) this.repeated++;
    if (writesFiles) this.writes++;
    if (resultChars === null) return;
    this.sized++;
    this.chars += resultChars;
    this.largestChars = Math.max(this.largestChars, resultChars);
  }
}

export function findTools(events: EventTable, top: number): ToolFindings {
  const { ofTools, ofSessions } = tallyCalls(events.rows.tool);
  const byTool = ofTools
    .map((tally): ToolUse => {
      const { harness, name, group, nested } = tally.first;
      return {
        harness,
        name,
        group,
        nested,
        ...countsOf(tally),
        failureRate: share(tally.failed, tally.judged),
        meanResultChars: share(tally.chars, tally.sized),
        largestResultChars: tally.sized ? tally.largestChars : null,
      };
    })
    .sort((a, b) => b.calls - a.calls || compareText(a.name, b.name) || compareText(a.harness, b.harness));
  const sessions = ofSessions.sort((a, b) => b.calls - a.calls || compareText(a.first.session, b.first.session));

  const direct = byTool.filter(({ nested }) => !nested);
  const callsWhere = (test: (tool: ToolUse) => boolean): number => sum(byTool.filter(test), ({ calls }) => calls);
  const [byEditTool, byShell] = [
    callsWhere(({ group }) => group === "edit"),
    sum(ofTools, ({ first, writes }) => (first.group === "shell" ? writes : 0)),
  ];
  const shorten = shortener(events);
  return {
    calls: sum(direct, ({ calls }) => calls),
    failed: sum(direct, ({ failed }) => failed),
    repeated: sum(direct, ({ repeated }) => repeated),
    scripts: callsWhere(({ group, nested }) => group === "script" && !nested),
    nestedCalls: callsWhere(({ nested }) => nested),
    edits: { byEditTool, byShell, shellShare: share(byShell, byShell + byEditTool) },
    byTool,
    medianCallsPerSession: median(sessions, ({ calls }) => calls) ?? null,
    busiestSessions: sessions
      .slice(0, top)
      .map((tally) => ({ session: tally.first.session, shortId: shorten(tally.first.session), ...countsOf(tally) })),
  };
}

/** A session's tally leaves out nested calls. */
function tallyCalls(calls: ToolCall[]): { ofTools: CallTally[]; ofSessions: CallTally[] } {
  const byName = new Map<string, CallTally[]>();
  const bySession = new Map<string, CallTally>();
  for (const call of calls) {
    const { harness, name, group, nested, session } = call;
    let tool = byName
      .get(name)
      ?.find(({ first }) => first.harness === harness && first.group === group && first.nested === nested);
    if (!tool) {
      tool = new CallTally(call);
      append(byName, name, tool);
    }
    tool.add(call);
    if (!nested) valueAt(bySession, session, () => new CallTally(call)).add(call);
  }
  return { ofTools: [...byName.values()].flat(), ofSessions: [...bySession.values()] };
}

function countsOf({ calls, failed, repeated, sized, chars }: CallTally): CallCounts {
  return { calls, failed, repeated, resultChars: sized ? chars : null };
}
