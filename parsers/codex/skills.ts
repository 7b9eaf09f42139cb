import type { PartText } from "../recorder.js";
import type { ThreadLog } from "./thread.js";

const ENTRY = /^- (\S+?):(?: .*)? \((?:file|path|[\w ]+ (?:resource|package)): (.*)\)$/;
const ROOT = /^- `(\w+)` = `(.*)`$/;
const PLUGIN = /plugins[\\/]cache[\\/]([^\\/]+)[\\/]([^\\/]+)/;
const SKILL_FILE = /([\w.:@-]+)[\\/]+SKILL\.md/g;
const READER = /(?:^|[\s"'`(])(?:cat|sed|head|tail|nl|bat|less|more|awk|type|Get-Content)\s[^>]*$/;
const INSTALLED = /\.(?:agents|codex)[\\/]+(?:skills|plugins)[\\/]\S*$/;

export interface ListedSkill {
  name: string;
  folder: string;
  plugin: string | null;
}

/** Splits a listing into one part for each skill and one for the text around them. */
export function splitListing(listing: string): { parts: PartText[]; skills: ListedSkill[] } {
  const roots = new Map<string, string>();
  const parts: PartText[] = [];
  const skills: ListedSkill[] = [];
  const around: string[] = [];
  for (const line of listing.split("\n")) {
    const [, alias, root] = ROOT.exec(line) ?? [];
    if (alias && root) roots.set(alias, root);
    const [, name, shortPath] = ENTRY.exec(line) ?? [];
    if (!name || !shortPath) {
      around.push(line);
      continue;
    }
    const path = shortPath.replace(/^\w+/, (start) => roots.get(start) ?? start);
    skills.push({ name, folder: path.split(/[\\/]/).at(-2) ?? name, plugin: pluginAt(path) });
    parts.push({ source: "skill", name, mod: name, text: `${line}\n` });
  }
  return { parts: [{ source: "skill", name: "skill list", text: around.join("\n") }, ...parts], skills };
}

/** Codex has no skill tool: a skill is used when its text is injected, or when a command reads its file. */
export class Skills {
  private readonly byFolder = new Map<string, string>();
  private readonly usedInTurn = new Set<string>();

  constructor(private readonly thread: ThreadLog) {}

  list(skills: readonly ListedSkill[]): void {
    for (const { name, folder, plugin } of skills) {
      this.byFolder.set(folder, name);
      this.thread.load("skill", name, { plugin });
    }
  }

  /** A `<skill>` message, which follows a prompt that names the skill. */
  inject(opening: string, addedChars: number): void {
    const name = /<name>(.+?)<\/name>/.exec(opening)?.[1];
    if (!name) return;
    this.usedInTurn.add(name);
    this.thread.act({ name, modKind: "skill", action: "called", plugin: pluginAt(opening), addedChars });
  }

  /** A file that is read in several pieces, or after its injection, is one use. */
  findReads(command: string): void {
    for (const match of command.matchAll(SKILL_FILE)) {
      const before =
        command
          .slice(0, match.index)
          .split(/[\n;&|]|\\n/)
          .at(-1) ?? "";
      if (!READER.test(before) || /\bsed\s+-i/.test(before)) continue;
      const folder = match[1] as string;
      // An unlisted file in a project is being worked on, not followed.
      const name = this.byFolder.get(folder) ?? (!this.byFolder.size || INSTALLED.test(before) ? folder : undefined);
      if (!name || name.startsWith(".") || this.usedInTurn.has(name)) continue;
      this.usedInTurn.add(name);
      this.thread.act({ name, modKind: "skill", action: "called", inferred: true });
    }
  }

  startTurn(): void {
    this.usedInTurn.clear();
  }
}

/** A plugin's id, as `McpToolCall.pluginId` spells it. */
function pluginAt(path: string): string | null {
  const [, market, plugin] = PLUGIN.exec(path) ?? [];
  return plugin ? `${plugin}@${market}` : null;
}
