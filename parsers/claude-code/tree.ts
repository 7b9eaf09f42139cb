import type { Recorder } from "../recorder.js";
import type { Line } from "./records.js";
import { newStep, type Step, type Strand } from "./step.js";
import type { Threads } from "./threads.js";

/** Bounds the walk through lines that wait for each other, which may form a cycle. */
const MOST_HOPS = 16;

/** The hash of a line's `uuid`. */
type LineId = number;

/** Follows `parentUuid`, so that each line is read in the step that it belongs to. */
export class Tree {
  /** A line that was written before its parent holds the id that it waits for. */
  private readonly steps = new Map<LineId, Step | LineId>();
  private readonly awaitedRoots = new Map<LineId, Step>();
  private inlineAgent: Strand | undefined;

  constructor(
    private readonly out: Recorder,
    private readonly threads: Threads,
  ) {}

  /** Finds a line's step and enters its thread. A reply or a tool result cannot open a conversation. */
  place(line: Line, mayOpen: boolean, parentUuid = line.parentUuid): Step {
    const { threads } = this;
    threads.session = line.sessionId ?? threads.session;
    const id = line.uuid?.hash();
    const found = parentUuid && this.resolve(parentUuid.hash());
    const parent = typeof found === "object" ? found : undefined;
    const isRoot = mayOpen && found === undefined && id !== undefined;
    const strand = this.strandOf(line, parent, isRoot);
    const opens = isRoot && !strand.unlinked;
    const isNew = strand.latest === undefined;
    let step = threads.enter(strand, line);
    if (parent) step = parent.strand === strand ? parent : crossInto(strand, parent);
    else if (opens) step = this.open(strand, id);
    else if (isNew && typeof found === "number") this.awaitedRoots.set(found, step);
    else if (isNew && (mayOpen || !line.isSidechain)) step.rooted = true;
    if (line.forkedFrom) {
      strand.row.forkedFrom = line.forkedFrom.sessionId ?? null;
      strand.copiedThrough = this.out.line;
    }
    if (id !== undefined) this.steps.set(id, typeof found === "number" ? found : step);
    if (!opens || !step.continued) strand.latest = step;
    return step;
  }

  /** Puts a line in the step that it starts. */
  move(line: Line, step: Step): void {
    if (line.uuid) this.steps.set(line.uuid.hash(), step);
    step.strand.latest = step;
  }

  /** Places a line that holds nothing of interest. Returns false if that takes more than a look-up. */
  skip({ uuid, parentUuid }: Line): boolean {
    const parent = parentUuid && this.steps.get(parentUuid.hash());
    if (parent !== undefined && uuid) this.steps.set(uuid.hash(), parent);
    return parent !== undefined;
  }

  private resolve(id: LineId): Step | LineId {
    let found: Step | LineId = id;
    for (let hops = 0; hops < MOST_HOPS && typeof found === "number"; hops++) {
      const next = this.steps.get(found);
      if (next === undefined) break;
      found = next;
    }
    return found;
  }

  private strandOf(line: Line, parent: Step | undefined, opens: boolean): Strand {
    if (!line.isSidechain) return this.threads.main();
    if (line.agentId !== undefined) return this.threads.agent(line.agentId);
    // 1.0 interleaves subagents with the main thread, and only the tree tells them apart.
    if (parent?.strand.row.parent) return parent.strand;
    if (opens || parent || !this.inlineAgent) this.inlineAgent = this.threads.agent(line.uuid?.text() ?? "inline");
    return this.inlineAgent;
  }

  private open(strand: Strand, id: LineId): Step {
    const step = this.awaitedRoots.get(id) ?? newStep(strand, null);
    step.rooted = true;
    if (step.continued && strand.opening) strand.opening.first = true;
    return step;
  }
}

/** Up to 2.1.50 a fork's copied lines keep the original's session id, so the id changes where the fork begins. */
function crossInto(strand: Strand, parent: Step): Step {
  const from = parent.strand.row;
  if (parent.request && !from.parent && !strand.row.parent) strand.row.forkedFrom ??= from.key;
  return { ...parent, strand, continued: false, since: { ...parent.since } };
}
