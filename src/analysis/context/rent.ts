import { sum } from "d3-array";
import { compareText } from "../../events/rows.js";
import type { EventTable } from "../../events/table.js";
import { CarriedSetups } from "./carried.js";
import { Layouts } from "./layout.js";
import { type Charge, emptyCharge, Ledger } from "./ledger.js";
import { carriesSetup } from "./scale.js";
import { CONTEXT_SOURCES, type ContextSource, type SetupItem } from "./sources.js";
import { findUse } from "./use.js";

/** What carrying some text cost. Tokens and dollars are estimates, since no provider counts a prompt by part. */
export interface RentLine {
  /** The requests that carried it. */
  requests: number;
  /** Its mean size on those requests. */
  tokensPerRequest: number;
  /** Null when none of those requests has a price. */
  costUsd: number | null;
  /** Of the cost of all requests. */
  share: number | null;
  /** The mean rate that it paid. */
  usdPerToken: number | null;
}

export interface ItemRent extends RentLine, SetupItem {
  harness: string;
  /** Whether these logs show it in use. Null where they cannot, as for instructions. */
  used: boolean | null;
}

export interface SourceRent extends RentLine {
  source: ContextSource;
  items: number;
  unusedItems: number;
}

export interface UnusedRent extends RentLine {
  /** How many were never used, out of those whose use the logs would show. */
  items: number;
  outOf: number;
}

export interface Rent extends RentLine {
  /** The parts of `costUsd`, and null when it is. */
  cacheReadUsd: number | null;
  cacheWriteUsd: number | null;
  uncachedUsd: number | null;
  unpricedRequests: number;
  /** Requests whose conversation starts outside these logs. Only their logged setup is counted. */
  unsizedRequests: number;
  /** Dearest first, as are `items`. */
  sources: SourceRent[];
  items: ItemRent[];
  /** Skills, MCP servers and agents that were carried and never used. */
  unusedMods: UnusedRent;
  /** Other tools that were defined and never called. */
  unusedTools: UnusedRent;
}

/** Prices the setup text of every main and subagent request, at the rates that the request paid for it. */
export function findRent(events: EventTable): Rent {
  const layouts = new Layouts(events);
  const { ledger, totalUsd, unpricedRequests, unsizedRequests } = chargeRequests(events, layouts);
  const line = ({ requests, tokens, pricedTokens, usd }: Charge = emptyCharge()): RentLine => ({
    requests,
    tokensPerRequest: requests && tokens / requests,
    costUsd: tokens && !pricedTokens ? null : usd,
    share: (tokens && !pricedTokens) || !totalUsd ? null : usd / totalUsd,
    usdPerToken: pricedTokens ? usd / pricedTokens : null,
  });
  const isUsed = findUse(events);
  const byItem = ledger.charges([...layouts.items.keys()]);
  const everyItem = layouts.items.map((item, index) => ({ ...item, ...line(byItem[index]), used: isUsed(item) }));
  const items = everyItem.filter(({ requests }) => requests > 0);

  const bySource = ledger.charges(everyItem.map(({ source }) => CONTEXT_SOURCES.indexOf(source)));
  const sources = CONTEXT_SOURCES.map((source, index) => ({
    source,
    ...line(source === "unlogged" ? ledger.unlogged : bySource[index]),
    items: sum(items, (item) => Number(item.source === source)),
    unusedItems: sum(items, (item) => Number(item.source === source && item.used === false)),
  }));

  const [ofMods, ofTools] = ledger.charges(
    everyItem.map(({ source, used }) => (used === false ? Number(source === "tool") : 2)),
  );
  const unused = (tools: boolean): UnusedRent => {
    const observed = items.filter(({ source, used }) => used !== null && (source === "tool") === tools);
    return {
      ...line(tools ? ofTools : ofMods),
      items: sum(observed, ({ used }) => Number(!used)),
      outOf: observed.length,
    };
  };

  const total = line(ledger.total);
  return {
    ...total,
    ...(total.costUsd === null ? { cacheReadUsd: null, cacheWriteUsd: null, uncachedUsd: null } : ledger.paid),
    unpricedRequests,
    unsizedRequests,
    sources: sources.filter(({ requests }) => requests > 0).sort(dearestFirst),
    items: items.sort((a, b) => dearestFirst(a, b) || compareText(a.name, b.name)),
    unusedMods: unused(false),
    unusedTools: unused(true),
  };
}

type Charged = Pick<Rent, "unpricedRequests" | "unsizedRequests"> & { ledger: Ledger; totalUsd: number };

function chargeRequests(events: EventTable, layouts: Layouts): Charged {
  const setups = new CarriedSetups(events, layouts);
  const charged = { ledger: new Ledger(), totalUsd: 0, unpricedRequests: 0, unsizedRequests: 0 };
  for (const request of events.rows.request) {
    charged.totalUsd += request.costUsd ?? 0;
    if (!carriesSetup(request)) continue;
    const carried = setups.of(request);
    charged.ledger.add(request, carried);
    if (!request.rates) charged.unpricedRequests++;
    if (!carried.sized) charged.unsizedRequests++;
  }
  return charged;
}

function dearestFirst(a: RentLine, b: RentLine): number {
  return (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.tokensPerRequest * b.requests - a.tokensPerRequest * a.requests;
}
