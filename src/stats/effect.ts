import { ascending, group, max } from "d3-array";
import { bootstrap, type Interval } from "./bootstrap.js";
import type { Estimator } from "./estimator-names.js";
import { canUse, meanOf, noChange, statisticOf, type TaskPair } from "./estimators.js";

/** Five tasks all move one way by chance once in 16 experiments, which is more often than a 95% interval allows. */
export const FEWEST_TASKS = 6;

export type Verdict = "lower" | "higher" | "no-measurable-change";

type NoInterval =
  | "too-few-tasks"
  /** The baseline is zero, in the sample or in too many resamples. */
  | "zero-baseline"
  /** A ratio says nothing about values of mixed sign. */
  | "negative-values";

export interface Effect {
  estimator: Estimator;
  estimate: number | null;
  low: number | null;
  high: number | null;
  /** Null without an interval. */
  verdict: Verdict | null;
  noInterval: NoInterval | null;
}

/** Each estimator's estimate and interval, from the tasks that it can use. */
export function effectsOf(estimators: Estimator[], pairs: TaskPair[]): Effect[] {
  // Ordered by value and not by name, so that renaming or reordering tasks cannot move an interval.
  const ordered = pairs.map(withSortedAttempts).sort(compareTasks);
  const negative = ordered.some(({ arm, baseline }) => [...arm, ...baseline].some((value) => value < 0));
  const scale = max(ordered, ({ arm, baseline }) => Math.abs(meanOf(arm)) + Math.abs(meanOf(baseline))) ?? 0;
  const samples = estimators.map((estimator) => {
    const usable = ordered.filter((pair) => canUse(estimator, pair));
    return { estimator, tasks: usable.length, statistic: statisticOf(estimator, usable) };
  });

  const intervals = new Map<Estimator, Interval | null | undefined>();
  for (const [tasks, alike] of group(samples, (sample) => sample.tasks)) {
    if (tasks < FEWEST_TASKS) continue;
    const statistics = alike.map(({ statistic }) => statistic);
    const found = bootstrap(tasks, statistics);
    for (const [index, { estimator }] of alike.entries()) intervals.set(estimator, found[index]);
  }

  return samples.map(({ estimator, tasks, statistic }) => {
    const none = { estimator, estimate: null, low: null, high: null, verdict: null };
    if (negative && estimator !== "mean-difference") return { ...none, noInterval: "negative-values" };
    const tidy = (value: number): number => withoutNoise(value, estimator === "mean-difference" ? scale : 1);
    const estimate = tasks ? tidy(statistic(new Uint32Array(tasks).fill(1))) : Number.NaN;
    if (!Number.isFinite(estimate)) return { ...none, noInterval: pairs.length ? "zero-baseline" : "too-few-tasks" };
    const interval = intervals.get(estimator);
    if (!interval) return { ...none, estimate, noInterval: tasks < FEWEST_TASKS ? "too-few-tasks" : "zero-baseline" };
    const [low, high, same] = [tidy(interval.low), tidy(interval.high), noChange(estimator)];
    const verdict = high < same ? "lower" : low > same ? "higher" : "no-measurable-change";
    return { estimator, estimate, low, high, verdict, noInterval: null };
  });
}

/** Thirds that cancel leave 1e-17, which must not decide a verdict. `scale` is the size of the values summed. */
export function withoutNoise(value: number, scale: number): number {
  return Math.abs(value) <= scale * 1e-12 ? 0 : Number(value.toPrecision(12));
}

function withSortedAttempts({ arm, baseline }: TaskPair): TaskPair {
  return { arm: arm.toSorted(ascending), baseline: baseline.toSorted(ascending) };
}

function compareTasks(a: TaskPair, b: TaskPair): number {
  return compareLists(a.baseline, b.baseline) || compareLists(a.arm, b.arm);
}

function compareLists(a: number[], b: number[]): number {
  return a.length - b.length || (a.map((value, index) => value - (b[index] as number)).find(Boolean) ?? 0);
}
