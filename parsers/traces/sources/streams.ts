import { createParser } from "eventsource-parser";
import { objectAt, parseJson } from "../json.js";

/** A reply's text as a list of values: one JSON document, or the data of each server-sent event. */
export function replyValues(text: string | undefined): unknown[] {
  if (!text) return [];
  if (/^\s*\{/.test(text)) return [parseJson(text)];
  const values: unknown[] = [];
  // A saved stream often lacks the blank line that ends its last event.
  createParser({ onEvent: ({ data }) => values.push(parseJson(data)) }).feed(`${text}\n\n`);
  return values;
}

export interface Frame {
  value: unknown;
  time?: number;
}

const LAST_EVENT = /^(response\.(completed|done|incomplete|failed)|error)$/;

/** Pairs each `response.create` on a WebSocket with the events that answer it. A socket answers in order. */
export function socketCalls(sent: Frame[], received: Frame[]): { request: Frame; reply: Frame[] }[] {
  const replies: Frame[][] = [[]];
  for (const frame of received) {
    replies.at(-1)?.push(frame);
    if (LAST_EVENT.test(String(objectAt(frame.value).type))) replies.push([]);
  }
  return sent
    .filter(({ value }) => objectAt(value).type === "response.create")
    .map((request, index) => ({ request, reply: replies[index] ?? [] }));
}
