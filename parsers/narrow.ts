import { fingerprint } from "../src/events/fingerprint.js";
import {
  DictionaryField,
  EitherField,
  type Field,
  type Fields,
  isObject,
  ListField,
  type Parsed,
  type Scalar,
  type Text,
  VariantsField,
} from "./fields.js";

/** A declared field holds a value of another type. */
export class FieldError extends Error {
  constructor(path: string, expected: string) {
    super(`${path || "the record"} is not ${expected}`);
  }
}

/** Reads an already parsed JSON value through a declaration. Throws a `FieldError` where the two disagree. */
export function narrow<const F extends Field>(field: F, value: unknown): Parsed<F> {
  return build(field, value, "") as Parsed<F>;
}

/** A handle on a value that is already in memory. */
export function textOf(value: unknown): Text {
  const text = (): string => (typeof value === "string" ? value : JSON.stringify(value));
  return {
    isString: typeof value === "string",
    size: () => countCharacters(text()),
    hash: (skipped) => hashText(text().slice(skipped)),
    startsWith: (prefix) => text().startsWith(prefix),
    find: (needle) => text().includes(needle),
    head: (length) => text().slice(0, length),
    text,
    json: () => value,
  };
}

export function countCharacters(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}

function hashText(text: string): number {
  return Number.parseInt(fingerprint(text).slice(0, 13), 16);
}

export const isCount = (value: number): boolean => value >= 0 && value <= 1e12 && Number.isInteger(value);

const SCALARS: Record<Scalar, { expected: string; takes: (value: unknown) => boolean }> = {
  string: { expected: "a string", takes: (value) => typeof value === "string" },
  name: { expected: "a string", takes: (value) => typeof value === "string" },
  number: { expected: "a number", takes: Number.isFinite },
  count: { expected: "a count", takes: (value) => typeof value === "number" && isCount(value) },
  boolean: { expected: "true or false", takes: (value) => typeof value === "boolean" },
  time: { expected: "a time", takes: (value) => !Number.isNaN(toTime(value)) },
  text: { expected: "a value", takes: () => true },
};

function toTime(value: unknown): number {
  return typeof value === "string" || typeof value === "number" ? new Date(value).getTime() : Number.NaN;
}

function takes(field: Field, value: unknown): boolean {
  if (typeof field === "string") return SCALARS[field].takes(value);
  if (field instanceof EitherField) return field.options.some((option) => takes(option, value));
  return field instanceof ListField ? Array.isArray(value) : isObject(value);
}

/** What a field takes, in words. */
export function expected(field: Field): string {
  if (typeof field === "string") return SCALARS[field].expected;
  if (field instanceof EitherField) return field.options.map(expected).join(" or ");
  return field instanceof ListField ? "a list" : "an object";
}

function build(field: Field, value: unknown, path: string): unknown {
  if (!takes(field, value)) throw new FieldError(path, expected(field));
  if (typeof field === "string") return field === "text" ? textOf(value) : field === "time" ? toTime(value) : value;
  if (field instanceof EitherField) {
    return build(field.options.find((option) => takes(option, value)) as Field, value, path);
  }
  if (field instanceof ListField) {
    return (value as unknown[]).filter((item) => item !== null).map((item) => build(field.item, item, `${path}[]`));
  }
  const object = value as Record<string, unknown>;
  if (field instanceof DictionaryField) {
    const entries = Object.entries(object).filter(([, entry]) => entry !== null);
    return new Map(entries.map(([key, entry]) => [key, build(field.entry, entry, `${path}.*`)]));
  }
  if (!(field instanceof VariantsField)) return buildFields(field, object, path);
  const type = typeof object.type === "string" ? object.type : undefined;
  return type !== undefined && Object.hasOwn(field.cases, type)
    ? { type, ...buildFields({ ...field.common, ...field.cases[type] }, object, path) }
    : { type: undefined, otherType: type, ...buildFields(field.common, object, path) };
}

function buildFields(fields: Fields, object: Record<string, unknown>, path: string): Record<string, unknown> {
  const built: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(fields)) {
    const value = Object.hasOwn(object, name) ? object[name] : null;
    if (value !== null && value !== undefined) built[name] = build(field, value, path ? `${path}.${name}` : name);
  }
  return built;
}
