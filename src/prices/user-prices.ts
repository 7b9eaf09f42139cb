import { withoutReleaseDate } from "../events/model.js";
import { type Band, withoutVendor, withoutWindow } from "./catalogue.js";
import type { ListPrices } from "./tariff.js";

/** The user's own prices, by model name. A list holds a model's prices from different days on. */
export type UserPrices = Record<string, UserPrice | UserPrice[] | { sameAs: string }>;

export interface UserPrice extends ListPrices {
  cacheRead: number;
  /** The first day on which it applies, as `2026-10-01` in UTC. */
  from?: string;
  /** The prices of a request whose whole prompt is above this many tokens. */
  longContext?: ListPrices & { above: number; cacheRead: number };
  /** Multiples of these prices by service tier. Fast mode is the tier `fast`. */
  tiers?: Record<string, number>;
}

/** An entry also covers the model's dated releases, and the other spellings that the built-in list takes. */
export function entryFor(prices: UserPrices, model: string): UserPrices[string] | undefined {
  const names = Object.keys(prices);
  const named = (wanted: string): string | undefined =>
    names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const plain = withoutWindow(model);
  const spellings = [model, plain, withoutVendor(plain)];
  const name = spellings.flatMap((spelling) => named(spelling) ?? named(withoutReleaseDate(spelling)) ?? [])[0];
  return name === undefined ? undefined : prices[name];
}

/** The model at the end of a chain of `sameAs`. */
export function pricedAs(prices: UserPrices, model: string, followed: object[] = []): string {
  const entry = entryFor(prices, model);
  return entry && "sameAs" in entry && !followed.includes(entry)
    ? pricedAs(prices, entry.sameAs, [...followed, entry])
    : model;
}

export function priceAt(entry: UserPrice | UserPrice[], time: number): UserPrice | undefined {
  const start = ({ from }: UserPrice): number => (from ? Date.parse(from) : Number.MIN_SAFE_INTEGER);
  return [entry]
    .flat()
    .sort((a, b) => start(a) - start(b))
    .findLast((price) => start(price) <= time);
}

export function userBands(price: UserPrice): Band[] {
  // Every provider that reports cache writes bills the short-lived ones at 1.25 times input.
  const band = (above: number, prices: ListPrices): Band => ({
    above,
    prices: { ...prices, cacheWrite: prices.cacheWrite ?? prices.input * 1.25, webSearch: price.webSearch },
  });
  return [band(0, price), ...(price.longContext ? [band(price.longContext.above, price.longContext)] : [])];
}
