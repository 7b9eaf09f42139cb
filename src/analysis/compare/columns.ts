import { InputError } from "../../events/input-error.js";
import { columnKey, nameKey, type Run } from "../../events/run.js";
import type { Experiment } from "./gather.js";

const OWN_COLUMNS = ["arm", "task", "attempt", "error"] as const;

export function labelOf(run: Run, column: string): string | null {
  const own = OWN_COLUMNS.find((name) => name === column);
  return (own ? run[own] : (run.labels.get(column) ?? run.values.get(column)))?.toString() ?? null;
}

/** The column that the user means, as `labelOf` knows it. */
export function findColumn({ runs, ledger }: Experiment, name: string): string {
  const keys = new Map((ledger?.columns ?? []).map(({ title, key }) => [title, key]));
  const titled = new Set(keys.values());
  const others = new Set([...OWN_COLUMNS, ...runs.flatMap(({ labels }) => [...labels.keys()])]);
  const columns = [...keys, ...[...others].map((key) => [key, key] as const), ["pass", "pass"] as const];
  const found = columns.find(([title]) => columnKey(title) === columnKey(name));
  if (found) return found[1];
  const titles = [...keys.keys(), ...[...others].filter((key) => !titled.has(key))];
  throw new InputError(`There is no column "${name}". The columns are: ${titles.join(", ")}.`);
}

/** Applies `COLUMN=VALUE` and `COLUMN!=VALUE`. Several values for one column keep the runs that have any of them. */
export function runsWhere(experiment: Experiment, conditions: string[]): Experiment["runs"] {
  const tests = conditions.map((condition) => {
    const [, name, negated, value = ""] = /^(.+?)(!?)=(.*)$/s.exec(condition) ?? [];
    if (name === undefined) throw new InputError(`--where takes COLUMN=VALUE or COLUMN!=VALUE, not "${condition}".`);
    const column = findColumn(experiment, name.trim());
    const wanted = nameKey(value.trim());
    const matches = (run: Run): boolean =>
      nameKey(labelOf(run, column) ?? "") === wanted || (wanted !== "" && run.values.get(column) === Number(wanted));
    if (!experiment.runs.some(matches)) {
      const values = [...new Set(experiment.runs.flatMap((run) => labelOf(run, column) ?? []))];
      throw new InputError(`No run has ${name} "${value}". Its values are: ${someOf(values)}.`);
    }
    return { column, negated: !!negated, matches };
  });
  return experiment.runs.filter((run) =>
    tests.every(({ column, negated, matches }) =>
      negated ? !matches(run) : tests.some((other) => other.column === column && !other.negated && other.matches(run)),
    ),
  );
}

export function someOf(names: string[], limit = 20): string {
  const rest = names.length > limit ? ` and ${names.length - limit} more` : "";
  return names.slice(0, limit).join(", ") + rest || "none";
}
