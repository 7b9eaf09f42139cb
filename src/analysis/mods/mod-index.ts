import type { ModKind } from "../../events/vocabulary.js";

/**
 * A value for each mod. A mod is a name of one kind in one harness, except that:
 * - a skill and a command with one name are one mod, since a harness may list it as one and run it as the other;
 * - a declared mod is the same mod in every harness.
 */
export class ModIndex<Value> {
  readonly values: Value[] = [];
  // Looked up once per event, so no key is built for it.
  private readonly byName = new Map<string | null, { harness: string; kind: ModKind; value: Value }[]>();

  get(harness: string, kind: ModKind, name: string | null): Value | undefined {
    const indexed = indexedKind(kind);
    for (const entry of this.byName.get(name) ?? []) {
      if (entry.kind === indexed && (entry.harness === harness || kind === "declared")) return entry.value;
    }
    return undefined;
  }

  add(harness: string, kind: ModKind, name: string | null, value: Value): Value {
    this.byName.set(name, [...(this.byName.get(name) ?? []), { harness, kind: indexedKind(kind), value }]);
    this.values.push(value);
    return value;
  }
}

function indexedKind(kind: ModKind): ModKind {
  return kind === "command" ? "skill" : kind;
}
