import type { ContextFindings, SetContext } from "../../src/analysis/context/context.js";
import { type Block, type Document, paragraph, prose, type Section, strong } from "../document.js";
import { hasHiddenCalls, hiddenCallBlocks } from "../hidden-calls.js";
import { harnessName } from "../wording.js";
import { makeUpChart } from "./charts.js";
import { differenceBlocks, differenceSentences, excessSentence } from "./difference.js";
import { firstRequestBlocks, scalingNote } from "./first-requests.js";
import { rentBlocks, rentSentence, unusedSentences } from "./rent.js";

export function contextDocument({ sets }: ContextFindings, top = 10): Document {
  const baseline = sets[0]?.name ?? "";
  const numbered = (id: string, index: number): string => (sets.length > 1 ? `${id}-${index + 1}` : id);
  const titled = (title: string, { name }: SetContext): string => (name === null ? title : `${title}: ${name}`);

  const differences = sets.slice(1).flatMap(({ name, difference }, index): Section[] => {
    const pair = { name: name ?? "", baseline };
    const id = numbered("difference", index + 1);
    return difference
      ? [{ id, title: `${name} against ${baseline}`, blocks: differenceBlocks(difference, pair, `${id}-unlogged`) }]
      : [];
  });
  const ofEachSet = sets.flatMap((set, index): Section[] => [
    {
      id: numbered("rent", index),
      title: titled("Rent", set),
      blocks: rentBlocks(set.rent, sets.length > 1 && index === 0 ? 0 : top),
    },
    {
      id: numbered("hidden", index),
      title: titled("Hidden calls", set),
      blocks: sets.length === 1 || hasHiddenCalls(set.hiddenCalls) ? hiddenCallBlocks(set.hiddenCalls, top) : [],
    },
  ]);
  return {
    title: "What the setup costs",
    opening: [...sets.slice(1).map((set) => differenceOpening(set, baseline)), ...sets.map(rentOpening)],
    sections: [
      ...differences,
      { id: "first-request", title: "The first request", blocks: makeUpBlocks(sets) },
      ...ofEachSet.filter(({ blocks }) => blocks.length),
    ],
  };
}

function differenceOpening({ name, difference }: SetContext, baseline: string): Block {
  const pair = { name: name ?? "", baseline };
  if (!difference) return paragraph(`${name} cannot be set against ${baseline}: one of them has no first request.`);
  const excess = difference.unloggedExcess;
  const isNews = excess.status === "measured" && excess.found;
  return paragraph(...differenceSentences(difference, pair), isNews && excessSentence(excess, pair));
}

function rentOpening({ name, rent }: SetContext): Block {
  const label = name !== null && prose`${strong(name)}:`;
  if (!rent.requests) return paragraph(label, "These logs show neither the setup text nor its size.");
  return paragraph(label, rentSentence(rent), ...unusedSentences(rent));
}

function makeUpBlocks(sets: SetContext[]): Block[] {
  const groups = sets.flatMap(({ name, firstRequests }) =>
    firstRequests.map((group) => {
      const { harness, purpose, unloggedSections } = group;
      const hasTwin = firstRequests.some(
        (other) => other !== group && other.harness === harness && other.purpose === purpose,
      );
      const logged = unloggedSections.length ? `no ${unloggedSections.join(" or ")} logged` : "all logged";
      const who = `${harnessName(harness)}${purpose === "subagent" ? " subagents" : ""}`;
      const heading = name === null ? who : `${name}: ${who}`;
      return { group, heading, label: hasTwin ? `${heading}, ${logged}` : heading };
    }),
  );
  if (!groups.length) return [paragraph("No conversation starts in these logs with a request of known size.")];
  return [
    makeUpChart(groups),
    ...groups.flatMap(({ group, heading }) => firstRequestBlocks(group, heading)),
    scalingNote(groups.map(({ group }) => group)),
  ];
}
