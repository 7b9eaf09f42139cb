import { basename, dirname } from "node:path";
import { group, sort } from "d3-array";
import { type ArmFolder, type Grading, withParents } from "../../events/run.js";
import type { Notices } from "./notices.js";
import { blankRun, type PlacedRun } from "./placing.js";

/** Gives each SWE-bench verdict to an attempt at its instance. A verdict with no log is a run of its own. */
export function joinGradings(runs: PlacedRun[], folders: ArmFolder[], notices: Notices): PlacedRun[] {
  const added: PlacedRun[] = [];
  for (const [arm, own] of group(folders, (folder) => folder.arm)) {
    const found = [...new Map(own.flatMap(({ gradings }) => gradings).map((one) => [one.path, one])).values()];
    const gradings = found.some(({ complete }) => complete) ? found.filter(({ complete }) => complete) : found;
    if (!gradings.length) continue;
    if (arm === null) {
      notices.add("verdicts-without-arm");
      continue;
    }
    if (!gradings[0]?.complete) notices.add("no-swe-bench-summary", arm);
    const attemptsAt = group(
      sort(
        runs.filter((run) => run.arm === arm),
        ({ startTime }) => startTime ?? 0,
      ),
      ({ task }) => task,
    );
    for (const task of new Set(gradings.flatMap(({ outcomes }) => [...outcomes.keys()]))) {
      const verdicts = gradings.filter(({ outcomes }) => outcomes.has(task));
      const matches = match(verdicts, attemptsAt.get(task) ?? []);
      for (const grading of verdicts) {
        const run = matches.get(grading) ?? { ...blankRun(), arm, task, taskSource: "swe-bench" };
        if (!matches.has(grading)) added.push(run);
        const outcome = grading.outcomes.get(task);
        if (!run.values.has("pass")) run.values.set("pass", Number(outcome?.pass));
        run.error ??= outcome?.error ?? null;
      }
    }
  }
  return [...runs, ...added];
}

/** The closest go together first. Ties go in order, which moves no task's mean. */
function match(gradings: Grading[], attempts: PlacedRun[]): Map<Grading, PlacedRun> {
  const candidates = gradings.flatMap((grading) => attempts.map((run) => ({ grading, run })));
  const matches = new Map<Grading, PlacedRun>();
  for (const { grading, run } of sort(candidates, (candidate) => -closeness(candidate.grading, candidate.run))) {
    if (!matches.has(grading) && ![...matches.values()].includes(run)) matches.set(grading, run);
  }
  return matches;
}

/** The folders that both are in, and one more if the log is in a folder named after the summary's run id. */
function closeness({ path }: Grading, { places }: PlacedRun): number {
  const folders = withParents(places[0]?.path ?? "");
  const named = folders.some((folder) => path.endsWith(`.${basename(folder)}.json`));
  return withParents(dirname(path)).filter((folder) => folders.includes(folder)).length + Number(named);
}
