import type { Request } from "../../events/kinds.js";
import { valueAt } from "../../events/maps.js";
import type { Rates } from "../../events/vocabulary.js";
import { longWriteShare } from "../../prices/cost.js";
import type { Carried } from "./carried.js";
import type { Layout } from "./layout.js";

/** What was sent of something, over some requests. */
export interface Charge {
  requests: number;
  /** Summed over the requests. */
  tokens: number;
  /** The part of `tokens` that was on priced requests. */
  pricedTokens: number;
  usd: number;
}

type Payment = "cacheReadUsd" | "cacheWriteUsd" | "uncachedUsd";

/** A run of a prompt's tokens that paid one rate. */
interface Band {
  payment: Payment;
  size: number;
  rate: number;
}

type Scaled = Omit<Carried, "sized">;

/** The charge for each character of a layout, and what some of its stretches paid on top. */
interface Account {
  perChar: Charge;
  extraUsd: Float64Array | undefined;
}

export function emptyCharge(): Charge {
  return { requests: 0, tokens: 0, pricedTokens: 0, usd: 0 };
}

/**
 * Prices setup text by its place in the prompt. A prompt is read from the cache up to some point, then written,
 * then sent uncached. Most requests read their whole setup, and are charged without a look at its parts.
 */
export class Ledger {
  readonly total = emptyCharge();
  readonly unlogged = emptyCharge();
  readonly paid: Record<Payment, number> = { cacheReadUsd: 0, cacheWriteUsd: 0, uncachedUsd: 0 };
  private readonly accounts = new Map<Layout, Account>();

  add(request: Request, carried: Carried): void {
    const { layout } = carried;
    const sent = layout.chars * carried.tokensPerChar + carried.unloggedTokens;
    if (!sent) return;
    // A prompt can be smaller than the first one's setup, as when unlogged tools have been removed.
    const tokens = Math.min(sent, request.promptTokens);
    const unloggedTokens = Math.max(0, carried.unloggedTokens - (sent - tokens));
    const tokensPerChar = layout.chars ? (tokens - unloggedTokens) / layout.chars : 0;
    const account = this.accountOf(layout);
    const { rates, cacheReadTokens } = request;
    count(this.total, tokens, rates);
    count(account.perChar, tokensPerChar, rates);
    if (unloggedTokens) count(this.unlogged, unloggedTokens, rates);
    if (!rates) return;
    if (cacheReadTokens < tokens) {
      this.payByBand(bandsOf(request, rates), tokens, { layout, tokensPerChar, unloggedTokens });
      return;
    }
    this.paid.cacheReadUsd += tokens * rates.cacheRead;
    this.total.usd += tokens * rates.cacheRead;
    this.unlogged.usd += unloggedTokens * rates.cacheRead;
    account.perChar.usd += tokensPerChar * rates.cacheRead;
  }

  /** The charge for each group of items, by its number. A request counts once in a group, whatever it carries. */
  charges(groupOfItem: readonly number[]): (Charge | undefined)[] {
    const charges: Charge[] = [];
    const lastLayout: Layout[] = [];
    for (const [layout, { perChar, extraUsd }] of this.accounts) {
      layout.stretches.forEach(({ item, chars }, index) => {
        const group = groupOfItem[item] ?? 0;
        const charge = charges[group] ?? emptyCharge();
        charges[group] = charge;
        if (lastLayout[group] !== layout) charge.requests += perChar.requests;
        lastLayout[group] = layout;
        charge.tokens += chars * perChar.tokens;
        charge.pricedTokens += chars * perChar.pricedTokens;
        charge.usd += chars * perChar.usd + (extraUsd?.[index] ?? 0);
      });
    }
    return charges;
  }

  private payByBand(bands: Band[], tokens: number, { layout, tokensPerChar, unloggedTokens }: Scaled): void {
    const account = this.accountOf(layout);
    const unloggedStart = layout.unloggedAt * tokensPerChar;
    let start = 0;
    for (const { payment, size, rate } of bands) {
      const end = Math.min(start + size, tokens);
      if (end <= start) continue;
      const unloggedBefore = overlap(0, start, unloggedStart, unloggedStart + unloggedTokens);
      const unloggedWithin = overlap(start, end, unloggedStart, unloggedStart + unloggedTokens);
      this.paid[payment] += (end - start) * rate;
      this.total.usd += (end - start) * rate;
      this.unlogged.usd += unloggedWithin * rate;
      if (start === 0 && end === tokens) account.perChar.usd += tokensPerChar * rate;
      else chargeStretches(account, layout, tokensPerChar, start - unloggedBefore, end - start - unloggedWithin, rate);
      start = end;
    }
  }

  private accountOf(layout: Layout): Account {
    return valueAt(this.accounts, layout, () => ({ perChar: emptyCharge(), extraUsd: undefined }));
  }
}

function count(charge: Charge, tokens: number, rates: Rates | null): void {
  charge.requests++;
  charge.tokens += tokens;
  if (rates) charge.pricedTokens += tokens;
}

/** Entries with the long lifetime come before those with the short one. */
function bandsOf(request: Request, rates: Rates): Band[] {
  const written = request.cacheWriteTokens ?? 0;
  const long = Math.round(written * longWriteShare(request));
  return [
    { payment: "cacheReadUsd", size: request.cacheReadTokens, rate: rates.cacheRead },
    { payment: "cacheWriteUsd", size: long, rate: rates.cacheWriteLong },
    { payment: "cacheWriteUsd", size: written - long, rate: rates.cacheWrite },
    { payment: "uncachedUsd", size: request.promptTokens, rate: rates.input },
  ];
}

/** Charges `size` tokens of the logged text, from its token `from`. */
function chargeStretches(
  account: Account,
  layout: Layout,
  tokensPerChar: number,
  from: number,
  size: number,
  rate: number,
): void {
  account.extraUsd ??= new Float64Array(layout.stretches.length);
  const { extraUsd } = account;
  let start = 0;
  layout.stretches.forEach(({ chars }, index) => {
    const end = start + chars * tokensPerChar;
    extraUsd[index] = (extraUsd[index] ?? 0) + overlap(start, end, from, from + size) * rate;
    start = end;
  });
}

function overlap(startA: number, endA: number, startB: number, endB: number): number {
  return Math.max(0, Math.min(endA, endB) - Math.max(startA, startB));
}
