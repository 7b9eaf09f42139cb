import type { CacheAudit } from "../../src/analysis/cache/cache.js";
import type { GateResult } from "../../src/analysis/cache/gates.js";
import { type Block, type Document, note, paragraph, type Section } from "../document.js";
import { methodSection, omissions } from "../method.js";
import { count, counted, percent, preciseUsd, usd } from "../numbers.js";
import { leftOut } from "../table.js";
import { harnessName, harnessNames, periodText, said } from "../wording.js";
import { coldList, coldTable, hasWarmPeers } from "./cold-starts.js";
import { causeBlocks, findingsList, MISS_METHOD, missTable, reachSentences, wasteSentences } from "./misses.js";
import { requestsSection } from "./session.js";
import { whatIfSection } from "./what-if.js";

const COLD_SENTENCES = 3;

export function cacheDocument(audit: CacheAudit, top = 10): Document {
  const { totals, coverage, findings, misses, requests, whatIf } = audit;
  const period = periodText(coverage);
  const scope = `${counted(coverage.sessions, `${harnessNames(coverage)} session`)}${period ? `, ${period}` : ""}`;
  const cost =
    totals.costUsd === null
      ? ""
      : `, ${totals.unpricedRequests ? "at least " : ""}${usd(totals.costUsd)} at list prices`;
  const omitted = omissions(coverage);
  const opening = said<Block>(
    paragraph(
      `${scope}: ${counted(totals.requests, "request")}${cost}${totals.hitRate === null ? "" : `, with a hit rate of ${percent(totals.hitRate)}`}.`,
    ),
    totals.hitRate === null
      ? paragraph("These logs report no caching, so there is no hit rate and no miss.")
      : paragraph(...wasteSentences(audit), ...reachSentences(audit)),
  );
  const wasted = findings.filter(({ waste }) => waste);
  const dearest = misses.slice(0, top);
  const sections = said<Section>(
    misses.length && { id: "causes", title: "Misses by cause", blocks: causeBlocks(audit) },
    wasted.length && {
      id: "findings",
      title: "What to change",
      blocks: [findingsList(wasted.slice(0, top)), ...leftOut(wasted, top)],
    },
    firstRequestsSection(audit, top),
    requests
      ? requestsSection(requests)
      : dearest.length && { id: "misses", title: "The dearest misses", blocks: [missTable(dearest)] },
    whatIf && whatIfSection(whatIf),
    blindSpotsSection(audit, top),
  );
  const headed = sections.flatMap(({ title, blocks }): Block[] => [{ type: "heading", text: title }, ...blocks]);
  return {
    title: audit.waste.requests ? "Why the prompt cache missed" : "How the prompt cache held",
    opening,
    sections: [...sections, methodSection(coverage, MISS_METHOD)],
    summary: said<Block>(opening, omitted.length && note(...omitted), headed),
  };
}

function firstRequestsSection({ coldGroups, firstRequests }: CacheAudit, top: number): Section | undefined {
  if (!coldGroups.length) return undefined;
  return {
    id: "first-requests",
    title: "First requests",
    blocks: [
      paragraph(
        `${count(firstRequests.cold)} of ${counted(firstRequests.requests, "first request")} read nothing from the cache.`,
      ),
      ...coldList(coldGroups.filter(hasWarmPeers).slice(0, COLD_SENTENCES)),
      coldTable(coldGroups.slice(0, top)),
      ...leftOut(coldGroups, top),
    ],
  };
}

function blindSpotsSection({ blindSpots }: CacheAudit, top: number): Section | undefined {
  if (!blindSpots.length) return undefined;
  const items = blindSpots.slice(0, top).map(({ harness, text }) => `${harnessName(harness)}: ${text}`);
  return { id: "unseen", title: "What these logs cannot show", blocks: [{ type: "list", items }] };
}

export function gateText({ measure, limit, isShare, value }: GateResult): string {
  const name = { cold: "cold first requests", waste: "waste", "hit-rate": "hit rate" }[measure];
  if (value === null)
    return `${name} cannot be measured: the logs report no caching${measure === "waste" ? ", or some misses have no price" : ""}`;
  const rounded = (amount: number): string =>
    isShare ? `${Number((amount * 100).toFixed(2))}%` : measure === "waste" ? preciseUsd(amount) : count(amount);
  const exact = (amount: number): string =>
    isShare ? `${Number((amount * 100).toFixed(8))}%` : `$${Number(amount.toFixed(8))}`;
  const format = rounded(value) === rounded(limit) ? exact : rounded;
  return `${name} ${format(value)}, ${measure === "hit-rate" ? "below" : "above"} the limit of ${format(limit)}`;
}
