import { InputError } from "../../events/input-error.js";
import type { Request } from "../../events/kinds.js";
import type { Lifetime } from "../../events/miss.js";
import { familyOf, generationOf } from "../../events/model.js";
import type { EventTable } from "../../events/table.js";
import { HOUR_MS, MINUTE_MS, startOf } from "../../events/time.js";
import { OPENAI_ROUNDING_TOKENS } from "../../events/tokens.js";

/** A shorter prompt is not cached, and so cannot miss. */
export const SHORTEST_CACHED_PROMPT = 1024;

/** The largest shortfall that is still a hit. Anthropic's reads are exact; OpenAI's come in steps of up to 1,024. */
export function noiseTokens({ model }: Request): number {
  return familyOf(model) === "anthropic" ? 1024 : 2048;
}

/** How far a read may be from a cached prefix and still be that prefix. */
export function roundingTokens({ model }: Request): number {
  return familyOf(model) === "anthropic" ? 16 : OPENAI_ROUNDING_TOKENS;
}

/** What a request left in the cache. Anthropic caches only up to the last breakpoint, and reports how far that is. */
export function cachedTokens(request: Request): number {
  return familyOf(request.model) === "anthropic" && request.cacheWriteTokens !== null
    ? request.cacheReadTokens + request.cacheWriteTokens
    : request.promptTokens;
}

const ANCESTORS_ASKED = 20;

/** How long a request's prefix stays cached. A request that wrote nothing has the lifetime of the last that did. */
export function lifetimeOf(request: Request, events: EventTable, assumedMs: number | null): Lifetime {
  let asked: Request | undefined = request;
  for (let steps = 0; asked?.model === request.model && steps < ANCESTORS_ASKED; steps++) {
    const ms = statedLifetimeMs(asked);
    if (ms !== null) return { ms, basis: "stated" };
    asked = events.previousOf(asked);
  }
  return assumedMs === null ? defaultLifetime(request.model) : { ms: assumedMs, basis: "user" };
}

/** The lifetime that this request's own record states for what it cached. */
function statedLifetimeMs(request: Request): number | null {
  if (request.cacheTtlMs !== null) return request.cacheTtlMs;
  if (!request.cacheWriteTokens || request.cacheWriteLongTokens === null) return null;
  if (familyOf(request.model) === "anthropic") return request.cacheWriteLongTokens ? HOUR_MS : 5 * MINUTE_MS;
  return request.cacheWriteLongTokens ? 12 * HOUR_MS : null;
}

/** OpenAI promises 30 minutes from GPT-5.5 on. Before that it was 5 to 10, or a day, by a setting that is not logged. */
function defaultLifetime(model: string | null): Lifetime {
  const family = familyOf(model);
  if (family === "anthropic") return { ms: 5 * MINUTE_MS, basis: "documented" };
  if (family === "openai" && generationOf(model) >= 5.5) return { ms: 30 * MINUTE_MS, basis: "documented" };
  return { ms: 5 * MINUTE_MS, basis: "guess" };
}

/** Newer models can take a change of effort as an appended message, which keeps the prefix. */
export function takesEffortInPlace(model: string | null): boolean {
  return generationOf(model) >= (familyOf(model) === "anthropic" ? 5 : 6);
}

const UNIT_MS: Record<string, number> = { s: 1000, m: MINUTE_MS, h: HOUR_MS };

export function parseLifetime(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smh])$/.exec(text) ?? [];
  const ms = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (!ms) throw new InputError(`--cache-ttl "${text}" is not a length of time. Use 90s, 5m or 1h.`);
  return ms;
}

export function gapBetween(earlier: Request, later: Request): number | null {
  const from = startOf(earlier);
  const to = startOf(later);
  return from === null || to === null ? null : Math.max(0, to - from);
}
