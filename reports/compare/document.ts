import { groups } from "d3-array";
import type { CompareFindings } from "../../src/analysis/compare/findings.js";
import { type Block, type Document, list, note, paragraph } from "../document.js";
import { listed } from "../numbers.js";
import { capitalised } from "../wording.js";
import { barBlocks } from "./bar.js";
import { headline } from "./headline.js";
import { leftOutItems, leftOutSection } from "./left-out.js";
import { methodSection, pairingSentence } from "./method.js";
import { type Replay, replaysSection } from "./replays.js";
import { groupsSection, resultsNote, resultsSection, resultsTable } from "./results.js";
import { setupSection } from "./setup.js";
import { tasksSection } from "./tasks.js";
import { warningsOf } from "./warnings.js";
import { whySection } from "./why.js";
import { isMajor, metricOf, shown } from "./wording.js";

export function compareDocument(findings: CompareFindings, top: number, replays: Replay[]): Document {
  const { pairs, arms } = findings;
  const headlines = pairs.map((pair) => paragraph(headline(findings, pair)));
  const lead = [...headlines, ...barBlocks(findings)];
  const warnings = warningsOf(findings).map((text): Block => ({ type: "warning", text }));
  const sections = [
    setupSection(findings),
    resultsSection(findings),
    groupsSection(findings),
    tasksSection(findings, top),
    whySection(findings, top),
    leftOutSection(findings),
    methodSection(findings),
    replaysSection(replays),
  ];
  const [baseline = "", ...others] = arms.map(({ name }) => name);
  const oneBaseline = pairs.every((pair) => pair.baseline === baseline);
  return {
    title: oneBaseline ? `${listed(others)} against ${baseline}` : `${listed([baseline, ...others], 6)} compared`,
    opening: [...lead, ...warnings],
    sections: sections.filter(({ blocks }) => blocks.length),
    summary: [...lead, ...summaryTables(findings), ...warnings, ...summaryRemarks(findings)],
  };
}

function summaryTables(findings: CompareFindings): Block[] {
  const comparisons = shown(findings);
  const whole = comparisons.filter(({ group }) => group === null);
  // With every metric, each group would fill a screen.
  const grouped = comparisons.filter((one) => one.group !== null && isMajor(metricOf(findings, one), findings));
  const tables = groups(grouped, ({ groupBy }) => groupBy).map(([, own]) => resultsTable(own, findings));
  return [resultsTable(whole, findings), ...tables, resultsNote(whole, findings)];
}

function summaryRemarks(findings: CompareFindings): Block[] {
  const items = leftOutItems(findings, 4);
  const each = (kind: "timeouts" | "errors"): string =>
    listed(
      findings.arms.map((arm) => `${arm[kind]} in ${arm.name}`),
      12,
    );
  const ended = (["timeouts", "errors"] as const)
    .filter((kind) => findings.arms.some((arm) => arm[kind]))
    .map((kind) => `${capitalised(kind)}: ${each(kind)}.`);
  return [...(items.length ? [list(items)] : []), note(pairingSentence(findings.method), ...ended)];
}
