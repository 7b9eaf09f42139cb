import type { LifetimeWhatIf } from "../../src/analysis/cache/what-if.js";
import { code, note, type Prose, paragraph, prose, type Section, strong } from "../document.js";
import { about, counted, usd } from "../numbers.js";

/** Less than this rounds to no cents. */
const LEAST_SAVING_USD = 0.005;

export const LIFETIME_NAMES = { "5m": "5-minute", "1h": "1-hour" };

export function whatIfSentences({
  requests,
  cheaper,
  differenceUsd,
  fiveMinutesUsd,
  oneHourUsd,
  paidUsd,
  savingUsd,
}: LifetimeWhatIf): Prose[] {
  const verdict = `a ${LIFETIME_NAMES[cheaper]} cache lifetime is cheaper by ${about(usd(differenceUsd))}`;
  return [
    savingUsd < LEAST_SAVING_USD
      ? prose`On Anthropic models, ${strong("no change of cache lifetime would have saved money")}. Of the two, ${verdict}.`
      : prose`On Anthropic models, ${strong(verdict)}.`,
    `Replayed with their real pauses, the ${counted(requests, "request")} cost ${about(usd(fiveMinutesUsd))} with 5 minutes and ${about(usd(oneHourUsd))} with 1 hour, against ${usd(paidUsd)} as they ran.`,
  ];
}

export function whatIfSection(whatIf: LifetimeWhatIf): Section {
  return {
    id: "lifetime",
    title: "Five minutes or an hour",
    blocks: [
      paragraph(...whatIfSentences(whatIf), advice(whatIf)),
      note(
        `An hour's lifetime raises a cache write from 1.25 to 2 times the input price, and pays only on pauses between 5 and 60 minutes, of which there ${whatIf.gapsBetween === 1 ? "was" : "were"} ${whatIf.gapsBetween}.`,
        "Misses with other causes are replayed as they happened.",
      ),
    ],
  };
}

const SETTINGS = {
  "1h": ["ENABLE_PROMPT_CACHING_1H=1", "PI_CACHE_RETENTION=long"],
  "5m": ["FORCE_PROMPT_CACHING_5M=1", "PI_CACHE_RETENTION=short"],
} as const;

function advice({ cheaper, savingUsd }: LifetimeWhatIf): Prose | undefined {
  if (savingUsd < LEAST_SAVING_USD) return undefined;
  const [claudeCode, pi] = SETTINGS[cheaper];
  return prose`To use it throughout, set ${code(claudeCode)} for Claude Code or ${code(pi)} for pi.`;
}
