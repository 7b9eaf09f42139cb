import type { Analysis } from "../../src/analysis/overview/analyze.js";
import type { FirstRequestSizes } from "../../src/analysis/overview/first-sizes.js";
import { coldList } from "../cache/cold-starts.js";
import { barChart } from "../charts/index.js";
import { paragraph, type Section } from "../document.js";
import { count, spread, tokens } from "../numbers.js";
import { filledTable, leftOut, numberColumn, textColumn } from "../table.js";
import { harnessName } from "../wording.js";

export function firstRequestsSection({ firstRequests, cache }: Analysis, top: number): Section | undefined {
  const shown = firstRequests.slice(0, top);
  const bySize = shown.toSorted((a, b) => b.meanTokens - a.meanTokens);
  const [largest, smallest] = [bySize[0], bySize.at(-1)];
  if (!largest || !smallest) return undefined;
  const harness = (group: FirstRequestSizes): string =>
    harnessName(group.harness) + (group.subagent ? " subagents" : "");
  const [low, high] = [tokens(smallest.meanTokens), tokens(largest.meanTokens)];
  return {
    id: "first-requests",
    title: "First requests",
    blocks: [
      paragraph(
        "A thread's first request carries the setup and the prompt. It is cold when it reads nothing from the cache.",
      ),
      ...coldList(cache.coldGroups.filter(({ reasons, beside }) => reasons.changed && beside)),
      barChart({
        id: "first-requests",
        finding: `First requests averaged ${low === high ? high : `${low} to ${high}`} tokens`,
        subtitle: shown.some(({ sdTokens }) => sdTokens) ? "Whiskers show ± 1 SD." : undefined,
        unit: "tokens",
        axisTitle: "Mean first request (tokens)",
        bars: bySize.map((group) => ({
          label: `${harness(group)} · ${group.model}`,
          value: group.meanTokens,
          range: group.sdTokens
            ? [Math.max(0, group.meanTokens - group.sdTokens), group.meanTokens + group.sdTokens]
            : undefined,
        })),
      }),
      filledTable(shown, [
        textColumn("Harness", harness),
        textColumn("Model", ({ model }) => model),
        numberColumn("Threads", ({ requests }) => requests, count),
        numberColumn(
          "Tokens (mean ± SD)",
          ({ meanTokens }) => meanTokens,
          (mean, { sdTokens }) => spread({ mean, sd: sdTokens }),
        ),
        numberColumn("Cold", ({ cold }) => cold, count),
      ]),
      ...leftOut(firstRequests, top),
    ],
  };
}
