import type { Request, Row } from "../../events/kinds.js";
import type { EventTable } from "../../events/table.js";
import { MINUTE_MS } from "../../events/time.js";
import type { Rates } from "../../events/vocabulary.js";
import type { PriceList } from "../logs.js";

type Tally = Row<"tally">;

/** What a harness counted for one session and model, beyond the requests that are rows. */
export interface SessionRemainder {
  session: string;
  harness: string;
  model: string | null;
  promptTokens: number;
  cacheReadTokens: number;
  outputTokens: number;
  /** Output is left out, because the log also lacks some of the conversation's own. */
  outputUnknown: boolean;
  costUsd: number | null;
}

export interface Remainders {
  remainders: SessionRemainder[];
  /** The time up to which each session's own total accounts for every call. */
  coveredUntil: Map<string, number>;
  /** Sessions with a total that cannot be set against their requests. */
  unmatchedSessions: number;
}

/** One model's total in one session, from which requests are taken away. */
interface Balance {
  tally: Tally;
  prompt: number;
  read: number;
  written: number;
  writtenLong: number;
  output: number;
  outputUnknown: boolean;
}

interface Account {
  balances: Map<string | null, Balance>;
  until: number;
  /** The total cannot be one of these requests: it lacks one of their models, or is smaller than their sum. */
  isUnmatched: boolean;
  hasRequests: boolean;
}

/** Titles and suggestions follow the last record of a turn. */
const STRAY_DELAY_MS = MINUTE_MS;

export function findRemainders(events: EventTable, prices: Pick<PriceList, "standardRates">): Remainders {
  const found: Remainders = { remainders: [], coveredUntil: new Map(), unmatchedSessions: 0 };
  const accounts = openAccounts(events.rows.tally);
  if (!accounts.size) return found;
  const traced: Request[] = [];
  for (const request of events.rows.request) {
    const account = accounts.get(request.session);
    if (request.origin === "trace") traced.push(request);
    else if (account && (request.time ?? 0) <= account.until) deductLogged(account, request);
  }
  for (const request of traced) {
    const own = accounts.get(request.session);
    if (own && (request.time ?? 0) > own.until + STRAY_DELAY_MS) continue;
    const balance = own ? own.balances.get(request.model) : balanceOfStray(request, accounts, events);
    if (balance) enter(balance, request, -1);
  }

  for (const [session, { balances, until, isUnmatched, hasRequests }] of accounts) {
    if (isUnmatched || !hasRequests) {
      found.unmatchedSessions++;
      continue;
    }
    found.coveredUntil.set(session, until);
    for (const balance of balances.values()) {
      const { model, time } = balance.tally;
      const rates = model === null ? null : prices.standardRates(model, time);
      if (balance.prompt > 0) found.remainders.push(remainderOf(balance, rates));
    }
  }
  return found;
}

function openAccounts(tallies: Tally[]): Map<string, Account> {
  const accounts = new Map<string, Account>();
  for (const tally of tallies) {
    const account = accounts.get(tally.session) ?? {
      balances: new Map(),
      until: 0,
      isUnmatched: false,
      hasRequests: false,
    };
    const empty = { tally, prompt: 0, read: 0, written: 0, writtenLong: 0, output: 0, outputUnknown: false };
    const balance = account.balances.get(tally.model) ?? empty;
    enter(balance, tally, 1);
    account.balances.set(tally.model, balance);
    account.until = Math.max(account.until, tally.time ?? Number.POSITIVE_INFINITY);
    accounts.set(tally.session, account);
  }
  return accounts;
}

function enter(balance: Balance, usage: Tally | Request, sign: 1 | -1): void {
  balance.prompt += sign * usage.promptTokens;
  balance.read += sign * usage.cacheReadTokens;
  balance.written += sign * (usage.cacheWriteTokens ?? 0);
  balance.writtenLong += sign * (usage.cacheWriteLongTokens ?? 0);
  balance.output += sign * usage.outputTokens;
}

function deductLogged(account: Account, request: Request): void {
  const balance = account.balances.get(request.model);
  account.hasRequests = true;
  if (balance) enter(balance, request, -1);
  if (balance && request.outputPartial) balance.outputUnknown = true;
  if (!balance || balance.prompt < 0) account.isUnmatched = true;
}

/** A traced call that names no session is taken to belong to one that was then running, and has room for it. */
function balanceOfStray(stray: Request, accounts: Map<string, Account>, events: EventTable): Balance | undefined {
  const { time, model, promptTokens } = stray;
  if (time === null) return undefined;
  for (const [session, { balances, until }] of accounts) {
    if (time > until + STRAY_DELAY_MS || time < (events.thread(session)?.time ?? 0)) continue;
    const balance = balances.get(model);
    if (balance && balance.prompt >= promptTokens) return balance;
  }
  return undefined;
}

function remainderOf(balance: Balance, rates: Rates | null): SessionRemainder {
  const within = (tokens: number, most: number): number => Math.min(most, Math.max(0, tokens));
  const { tally, prompt: promptTokens, outputUnknown } = balance;
  const read = within(balance.read, promptTokens);
  const written = within(balance.written, promptTokens - read);
  const writtenLong = within(balance.writtenLong, written);
  const outputTokens = outputUnknown ? 0 : Math.max(0, balance.output);
  const costUsd =
    rates &&
    read * rates.cacheRead +
      writtenLong * rates.cacheWriteLong +
      (written - writtenLong) * rates.cacheWrite +
      (promptTokens - read - written) * rates.input +
      outputTokens * rates.output;
  const { session, harness, model } = tally;
  return { session, harness, model, promptTokens, cacheReadTokens: read, outputTokens, outputUnknown, costUsd };
}
