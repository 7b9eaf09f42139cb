import type { SetupPart } from "../../src/events/vocabulary.js";
import { isObject } from "../fields.js";
import { mcpServer } from "../mcp.js";
import { projectOf } from "../project.js";
import type { Recorder } from "../recorder.js";
import type { Shape } from "./records.js";

/** The tools and system prompt of a request, as far as they are part of the cached prefix. */
export function partsOfShape(
  out: Recorder,
  { tools = [], system = [] }: Shape,
): { tools: SetupPart[]; system: SetupPart[] } {
  const blocks = Array.isArray(system) ? system.map(({ text }) => text?.text() ?? "") : [system.text()];
  return {
    tools: tools.flatMap((tool) => toolPart(out, tool.json())),
    system: blocks
      .filter((block) => !block.startsWith("x-anthropic-billing-header"))
      .flatMap((block) => block.split(/^(?=# )/m))
      .map((text) => out.part({ source: "base", name: headingOf(text) ?? "introduction", text })),
  };
}

/** A user's own heading may hold a path, which is cut down to its last part. */
function headingOf(section: string): string | undefined {
  return /^# (.{1,300})/
    .exec(section)?.[1]
    ?.replace(/(?<![\w.])(?:[a-z]:)?[\\/]\S+/gi, (path) => projectOf(path).project ?? "")
    .slice(0, 60);
}

function toolPart(out: Recorder, tool: unknown): SetupPart[] {
  if (!isObject(tool) || tool.defer_loading === true) return [];
  const name = String(tool.name ?? tool.type ?? "(unnamed)");
  const text = JSON.stringify({ ...tool, cache_control: undefined });
  const mod = mcpServer(name);
  return [out.part(mod ? { source: "mcp", name, mod, text } : { source: "tool", name, text })];
}
