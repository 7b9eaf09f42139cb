/**
 * A parser declares the fields that it reads. The declaration gives records their types, and lets the reader skip
 * everything else. Every field is optional: null and absent both arrive as `undefined`. A declared field of the wrong
 * type costs its record, with a warning.
 */
export type Field = Scalar | Fields | ListField | DictionaryField | EitherField | VariantsField;

export interface Fields {
  readonly [name: string]: Field;
}

interface ScalarValues {
  /** A short string that is nearly always new, such as an id. */
  string: string;
  /** A short string that repeats, such as a model's name. The reader keeps one copy. */
  name: string;
  number: number;
  /** A whole number from 0 to a trillion, so that sums of counts stay exact. */
  count: number;
  boolean: boolean;
  /** An ISO 8601 string or epoch milliseconds, given as epoch milliseconds. */
  time: number;
  /** Any value, left in the file's bytes until it is asked for. */
  text: Text;
}
export type Scalar = keyof ScalarValues;

/**
 * A handle on a bulky value. For a string it stands for the decoded text, and for any other value its JSON source.
 * It is valid only while its record is being visited.
 */
export interface Text {
  readonly isString: boolean;
  /** Its length in characters (code points). */
  size(): number;
  /** A number that is equal for values spelled alike. Cheap, and not to be stored. It may skip some characters. */
  hash(skipped?: number): number;
  startsWith(prefix: string): boolean;
  /** Whether it holds `needle`. Much cheaper than `text().includes`. */
  find(needle: string): boolean;
  /** Its first characters: at least `length` of them, if it has that many. */
  head(length: number): string;
  text(): string;
  /** The value as `JSON.parse` gives it. */
  json(): unknown;
}

export class ListField<Item = Field> {
  constructor(readonly item: Item) {}
}

export class DictionaryField<Entry = Field> {
  constructor(readonly entry: Entry) {}
}

export class EitherField<Options = readonly Field[]> {
  constructor(readonly options: Options) {}
}

export class VariantsField<Common = Fields, Cases = Record<string, Fields>> {
  constructor(
    readonly common: Common,
    readonly cases: Cases,
  ) {}
}

/** An array. Null items are dropped. */
export const list = <const Item extends Field>(item: Item): ListField<Item> => new ListField(item);

/** An object with any keys, given as a Map. Null entries are dropped. */
export const dictionary = <const Entry extends Field>(entry: Entry): DictionaryField<Entry> =>
  new DictionaryField(entry);

/** The first option that takes the value's JSON type. `text` takes any, so it goes last. */
export const either = <const Options extends readonly Field[]>(...options: Options): EitherField<Options> =>
  new EitherField(options);

/**
 * An object whose `type` decides which fields it has. One of any other type has only the common fields, with `type`
 * undefined and the name in `otherType`.
 */
export const variants = <const Common extends Fields, const Cases extends Record<string, Fields>>(
  common: Common,
  cases: Cases,
): VariantsField<Common, Cases> => new VariantsField(common, cases);

/** The type of what the reader builds for a declaration. */
export type Parsed<F> = F extends Scalar
  ? ScalarValues[F]
  : F extends ListField<infer Item>
    ? Parsed<Item>[]
    : F extends DictionaryField<infer Entry>
      ? Map<string, Parsed<Entry>>
      : F extends EitherField<infer Options extends readonly unknown[]>
        ? Parsed<Options[number]>
        : F extends VariantsField<infer Common, infer Cases>
          ? ParsedFields<Common> & (ParsedCase<Cases> | { type: undefined; otherType: string | undefined })
          : ParsedFields<F>;

type ParsedFields<F> = { readonly [Name in keyof F]?: Parsed<F[Name]> };
type ParsedCase<Cases> = { [Type in keyof Cases]: { type: Type } & ParsedFields<Cases[Type]> }[keyof Cases];

/** Narrows parsed JSON to an object. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
