import { groups } from "d3-array";
import type { CompareFindings } from "../../src/analysis/compare/findings.js";
import type { LeftOut } from "../../src/analysis/compare/records.js";
import { list, type Section } from "../document.js";
import { counted, listed } from "../numbers.js";
import { metricOf, nounOf } from "./wording.js";

const REASONS = { "no-task": "no task", "no-log": "no usage in a log", "no-value": "no value" };
const MOST_NAMED = 30;

export function leftOutSection(findings: CompareFindings): Section {
  const items = leftOutItems(findings, MOST_NAMED);
  return { id: "left-out", title: "Left out", blocks: items.length ? [list(items)] : [] };
}

export function leftOutItems(findings: CompareFindings, most: number): string[] {
  const unpaired = findings.pairs.flatMap(({ arm, baseline, onlyInArm, onlyInBaseline }) =>
    [
      { has: arm, lacks: baseline, tasks: onlyInArm },
      { has: baseline, lacks: arm, tasks: onlyInBaseline },
    ]
      .filter(({ tasks }) => tasks.length)
      .map(
        ({ has, lacks, tasks }) =>
          `${counted(tasks.length, "task")} in ${has} but not in ${lacks}: ${listed(tasks, most)}.`,
      ),
  );
  const kinds = groups(findings.leftOut, ({ arm, reason, metrics }) => JSON.stringify([arm, reason, metrics]));
  const runs = kinds.map(([, alike]) => {
    const [{ arm, reason, metrics }] = alike as [LeftOut];
    return `${counted(alike.length, "run")} of ${arm} with ${REASONS[reason]}, left out of ${scopeText(metrics, findings)}: ${listed(alike.map(runName), most)}.`;
  });
  return [...new Set(unpaired), ...runs];
}

/** Names these metrics or the others, whichever are fewer. */
function scopeText(metrics: string[], findings: CompareFindings): string {
  const others = findings.metrics.map(({ name }) => name).filter((name) => !metrics.includes(name));
  if (!others.length) return "every metric";
  const noun = (metric: string): string => nounOf(metricOf(findings, { metric }));
  return others.length < metrics.length ? `all but ${listed(others.map(noun), 6)}` : listed(metrics.map(noun), 6);
}

function runName({ task, attempt, session, error }: LeftOut): string {
  if (task === null) return session ? `session ${session}` : "a row of the manifest";
  return `${task} (attempt ${attempt}${error ? `, ${error}` : ""})`;
}
