import type { ToolCall } from "../../events/kinds.js";
import { valueAt } from "../../events/maps.js";
import { compareText } from "../../events/rows.js";
import { type EventTable, slotOf } from "../../events/table.js";
import { isCompaction } from "../../events/vocabulary.js";
import { stretchUsd } from "../../prices/cost.js";
import { isConversation } from "../misses/continuations.js";
import { roundUsd, share } from "../totals.js";

/** What one tool's results added to prompts, and what carrying them cost. All are estimates. */
export interface ResentResults {
  name: string;
  addedTokens: number;
  /** Each added token, times the later requests that sent it again. */
  resentTokens: number;
  costUsd: number | null;
  share: number | null;
}

/** Growth beyond this is not blamed on a result: it is a prompt, a reminder or an attachment. */
const DENSEST_CHARS_PER_TOKEN = 2;
const FRAMING_CHARS = 60;

/**
 * The growth of a prompt over its predecessor's prompt and reply is shared among the results that came between, by
 * their sizes. Walking back in time gives each request the sum of what its descendants paid per token.
 */
export function findResentResults(events: EventTable, totalUsd: number | null): ResentResults[] {
  const callsOf = callsByRequest(events);
  // What happens to a token of each prompt afterwards, on every branch until a compaction drops it.
  const laterSends = Float64Array.from(events.slots(0));
  const laterUsd = laterSends.slice();
  const tools = new Map<string, { addedTokens: number; resentTokens: number; usd: number }>();
  for (const request of events.rows.request.toReversed()) {
    const previous = events.previousOf(request);
    if (!previous?.promptTokens || !isConversation(request) || request.changes?.some(isCompaction)) continue;

    const { rates, promptTokens } = request;
    const sends = laterSends[slotOf(request)] as number;
    const usdPerToken = laterUsd[slotOf(request)] as number;
    const kept = Math.min(previous.promptTokens, promptTokens);
    const keptShare = kept / previous.promptTokens;
    const keptRate = rates ? stretchUsd(request, rates, 0, kept) / kept : 0;
    (laterSends[slotOf(previous)] as number) += keptShare * (1 + sends);
    (laterUsd[slotOf(previous)] as number) += keptShare * (keptRate + usdPerToken);

    const calls = callsOf[slotOf(previous)];
    if (!calls) continue;
    let chars = 0;
    for (const call of calls) chars += charsOf(call);
    const growth = promptTokens - previous.promptTokens - previous.outputTokens;
    const added = Math.min(growth, chars / DENSEST_CHARS_PER_TOKEN);
    if (added <= 0) continue;
    const usd = (rates ? stretchUsd(request, rates, promptTokens - added, promptTokens) : 0) + added * usdPerToken;
    for (const call of calls) {
      const part = charsOf(call) / chars;
      const tool = valueAt(tools, call.name, () => ({ addedTokens: 0, resentTokens: 0, usd: 0 }));
      tool.addedTokens += part * added;
      tool.resentTokens += part * added * sends;
      tool.usd += part * usd;
    }
  }
  return [...tools]
    .map(([name, { addedTokens, resentTokens, usd }]) => {
      const costUsd = usd ? roundUsd(usd) : null;
      return {
        name,
        addedTokens: Math.round(addedTokens),
        resentTokens: Math.round(resentTokens),
        costUsd,
        share: share(costUsd, totalUsd),
      };
    })
    .sort(
      (a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.resentTokens - a.resentTokens || compareText(a.name, b.name),
    );
}

const charsOf = ({ resultChars }: ToolCall): number => (resultChars ?? 0) + FRAMING_CHARS;

/** The calls whose results went back to the model. */
function callsByRequest(events: EventTable): (ToolCall[] | undefined)[] {
  const calls = events.slots<ToolCall[] | undefined>(undefined);
  for (const call of events.rows.tool) {
    const request = call.nested || call.resultChars === null ? undefined : events.request(call.request);
    if (request && !calls[slotOf(request)]?.push(call)) calls[slotOf(request)] = [call];
  }
  return calls;
}
