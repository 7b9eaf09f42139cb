import type { ToolCall } from "../../events/kinds.js";
import { valueAt } from "../../events/maps.js";
import type { EventTable } from "../../events/table.js";
import { ModIndex } from "../mods/mod-index.js";
import { isToolDefinition, modKindOf, type SetupItem } from "./sources.js";

/** Tells whether the logs show an item being used. Null for text that is never called, and for unobservable mods. */
export function findUse({ rows }: EventTable): (item: SetupItem & { harness: string }) => boolean | null {
  const acted = new ModIndex<true>();
  const unobservable = new ModIndex<true>();
  for (const { harness, modKind, name, action, observable } of rows.mod) {
    const index = action !== "loaded" ? acted : observable === false ? unobservable : undefined;
    if (index && !index.get(harness, modKind, name)) index.add(harness, modKind, name, true);
  }

  // Most logs define no tools, and then their calls need not be gone through.
  let called: Map<string, Set<string>> | undefined;

  return ({ harness, source, name, mod }) => {
    if (isToolDefinition({ source, name })) {
      called ??= calledByHarness(rows.tool);
      return called.get(harness)?.has(bareName(name)) ?? false;
    }
    if (mod === null || (source !== "skill" && source !== "mcp" && source !== "agent")) return null;
    if (acted.get(harness, modKindOf(source), mod)) return true;
    return unobservable.get(harness, modKindOf(source), mod) ? null : false;
  };
}

function calledByHarness(calls: ToolCall[]): Map<string, Set<string>> {
  const called = new Map<string, Set<string>>();
  for (const { harness, name } of calls) valueAt(called, harness, () => new Set()).add(name);
  return new Map([...called].map(([harness, names]) => [harness, new Set([...names].map(bareName))]));
}

/** A definition may carry a namespace that its calls leave out. */
function bareName(tool: string): string {
  return tool.slice(tool.lastIndexOf(".") + 1);
}
