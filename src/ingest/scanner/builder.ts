import {
  DictionaryField,
  type Field,
  type Fields,
  ListField,
  type Scalar,
  VariantsField,
} from "../../../parsers/fields.js";
import { expected, FieldError, isCount, narrow } from "../../../parsers/narrow.js";
import * as L from "./layout.js";
import { optionsOf, type PlanNode } from "./plan.js";
import type { Tape } from "./tape.js";
import { TextHandle } from "./text-handle.js";

/** Builds the value of an entry on the tape, as `narrow` would from parsed JSON. Null and absent give undefined. */
export type Builder = (entry: number) => unknown;

type ObjectBuilder = (entry: number, type?: string) => object;

/**
 * Turns a declaration into closures. Those for one kind of field share their code, so the engine optimises a dozen
 * small functions however many fields are declared. Only object literals are generated, to give each object one shape.
 */
export function compileBuilder(declaration: Field, plan: PlanNode, tape: Tape): Builder {
  /** Each option hands a value of another type on to the next, and the last to a refusal. */
  function builderOf(field: Field, node: PlanNode, path: string): Builder {
    const refuse: Builder = () => {
      throw new FieldError(path, expected(field));
    };
    return optionsOf(field).reduceRight((otherwise, option) => optionOf(option, node, path, otherwise), refuse);
  }

  function optionOf(field: Field, node: PlanNode, path: string, otherwise: Builder): Builder {
    if (typeof field === "string") return SCALARS[field](tape, otherwise);
    const [wanted, build] =
      field instanceof ListField
        ? [L.ARRAY, listOf(builderOf(field.item, node.item as PlanNode, `${path}[]`))]
        : field instanceof DictionaryField
          ? [L.OBJECT, dictionaryOf(field, node, path)]
          : field instanceof VariantsField
            ? [L.OBJECT, variantsOf(field, node, path)]
            : [L.OBJECT, objectOf(field as Fields, node, path, "")];
    return (entry) => {
      const tag = tape.words[entry];
      return tag === L.NULL ? undefined : tag === wanted ? build(entry) : otherwise(entry);
    };
  }

  function listOf(item: Builder): Builder {
    return (entry) => {
      const { words } = tape;
      const items: unknown[] = [];
      for (let at = words[entry + L.FIRST]; at; at = words[at + L.NEXT]) if (words[at] !== L.NULL) items.push(item(at));
      return items;
    };
  }

  function dictionaryOf(field: DictionaryField, node: PlanNode, path: string): Builder {
    const usual = builderOf(field.entry, node.entry as PlanNode, `${path}.*`);
    // A key that another variant declares was scanned by that key's plan.
    const declared = new Map([...node.keys].map(([key, plan]) => [key, builderOf(field.entry, plan, `${path}.*`)]));
    return (entry) => new Map(tape.members(entry).map(([key, value]) => [key, (declared.get(key) ?? usual)(value)]));
  }

  function variantsOf({ common, cases }: VariantsField, node: PlanNode, path: string): Builder {
    const typeSlot = slotOf(node, "type");
    const other = objectOf(common, node, path, "type: undefined, otherType: type,");
    const known = new Map<string | undefined, ObjectBuilder>();
    return (entry) => {
      const typeEntry = tape.words[entry + typeSlot] as number;
      const type = tape.words[typeEntry] === L.STRING ? tape.name(typeEntry) : undefined;
      let build = known.get(type);
      if (!build && type !== undefined && Object.hasOwn(cases, type)) {
        build = objectOf({ ...common, ...cases[type] }, node, path, "type,");
        known.set(type, build);
      }
      return (build ?? other)(entry, type);
    };
  }

  /** Only names from the declaration go into the code, never text from a log. */
  function objectOf(fields: Fields, node: PlanNode, path: string, opening: string): ObjectBuilder {
    const declared = Object.entries(fields);
    const builders = declared.map(([name, field]) =>
      builderOf(field, node.keys.get(name) as PlanNode, path ? `${path}.${name}` : name),
    );
    const members = declared.map(
      ([name], at) => `${JSON.stringify(name)}: b${at}(words[entry + ${slotOf(node, name)}])`,
    );
    const source = `return (entry, type) => { const { words } = tape; return { ${opening} ${members} }; };`;
    return new Function("tape", ...builders.map((_, at) => `b${at}`), source)(tape, ...builders);
  }

  const build = builderOf(declaration, plan, "");
  // A whole record that is null is not an absent field.
  return (entry) => build(entry) ?? narrow(declaration as Scalar, null);
}

function slotOf(node: PlanNode, name: string): number {
  return L.ENTRY_WORDS + [...node.keys.keys()].indexOf(name);
}

const SCALARS: Record<Scalar, (tape: Tape, otherwise: Builder) => Builder> = {
  string: (tape, otherwise) => (entry) => {
    const tag = tape.words[entry];
    return tag === L.NULL ? undefined : tag === L.STRING ? tape.string(entry) : otherwise(entry);
  },
  name: (tape, otherwise) => (entry) => {
    const tag = tape.words[entry];
    return tag === L.NULL ? undefined : tag === L.STRING ? tape.name(entry) : otherwise(entry);
  },
  number: (tape, otherwise) => (entry) => {
    const tag = tape.words[entry];
    if (tag === L.NULL) return undefined;
    const value = tag === L.NUMBER ? tape.number(entry) : undefined;
    return Number.isFinite(value) ? value : otherwise(entry);
  },
  count: (tape, otherwise) => (entry) => {
    const tag = tape.words[entry];
    if (tag === L.NULL) return undefined;
    const value = tag === L.NUMBER ? tape.number(entry) : -1;
    return isCount(value) ? value : otherwise(entry);
  },
  boolean: (tape, otherwise) => (entry) => {
    const tag = tape.words[entry];
    return tag === L.NULL ? undefined : tag === L.TRUE || tag === L.FALSE ? tag === L.TRUE : otherwise(entry);
  },
  time: (tape, otherwise) => (entry) => {
    const tag = tape.words[entry];
    if (tag === L.NULL) return undefined;
    const value = tag === L.STRING || tag === L.NUMBER ? tape.time(entry) : Number.NaN;
    return Number.isNaN(value) ? otherwise(entry) : value;
  },
  text: (tape) => (entry) => (tape.words[entry] === L.NULL ? undefined : new TextHandle(tape, entry)),
};
