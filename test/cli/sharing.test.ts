import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ClaudeCodeLog } from "../support/claude-code-log.js";
import { traceview, traceviewJson } from "../support/cli.js";
import { CodexLog, shell } from "../support/codex-log.js";
import { folderWith } from "../support/files.js";

const tool = (name) => ({ name, description: "SECRET schema", input_schema: {} });
const claude = new ClaudeCodeLog({
  session: "quince-session",
  name: "a",
  cwd: "/home/SECRET/quince-app",
  branch: "quince-branch",
})
  .attach({ type: "skill_listing", names: ["quince-skill"], content: "- quince-skill: SECRET" })
  .prompt("SECRET prompt")
  .send({ tools: [tool("Read")], system: "SECRET system", messages: ["a"] })
  .reply({ text: "SECRET reply", write: 9000, calls: [["Skill", { skill: "quince-skill" }]] })
  .result("SECRET output")
  .send({ tools: [tool("Read"), tool("mcp__quince__peel")], system: "SECRET system", messages: ["a", "b"] })
  .reply({ write: 9900, calls: [["mcp__quince__peel"], ["Agent", { subagent_type: "quince-agent" }]] })
  .result()
  .result();
const codex = new CodexLog({ cwd: "/Users/SECRET/quince-app", model: "/Users/SECRET/models/small.gguf" })
  .agentsFile("SECRET rules")
  .skills({ "quince-jam": "SECRET" })
  .prompt("SECRET prompt")
  .reply({
    input: 9000,
    calls: [shell("echo SECRET", "SECRET\n\n[omd_loop_guard] `x` has now returned the same error 3 times.")],
  });
const folder = () => folderWith({ [claude.path]: claude.records, [codex.fileName]: codex.records });

/** Everything that the commands print as JSON or write, as one text. */
function everything(...flags) {
  const [logs, out] = [folder(), folderWith()];
  const printed = [
    ["analyze"],
    ["cache"],
    ["mods"],
    ["context"],
    ["usage", "--by", "session"],
    ["doctor"],
    ["show", "quince-session"],
  ].map((args) => {
    expect(traceview([...args, logs, "--out", join(out, args[0]), ...flags]).code).toBe(0);
    return traceview([...args, logs, "--json", ...flags]).stdout;
  });
  const files = readdirSync(out, { recursive: true })
    .map((name) => join(out, name))
    .filter((path) => statSync(path).isFile());
  return [
    ...printed,
    traceview(["export", logs, ...flags]).stdout,
    ...files.map((path) => readFileSync(path, "utf8")),
  ].join("\n");
}

test("no report, JSON or export holds text from the conversation, or a home path", () => {
  const text = everything();
  expect(text).toContain("quince-app");
  expect(text.match(/.{0,40}SECRET.{0,40}/g)).toBeNull();
  expect(text).not.toContain(process.env.HOME);
});

test("--anonymize leaves no project, branch or mod name and no session id", () => {
  expect(
    everything("--anonymize").match(new RegExp(`.{0,40}(quince|loop_guard|${codex.id.slice(0, 13)}).{0,40}`, "g")),
  ).toBeNull();
});

test("aliases are stable, and change no figure", () => {
  const run = (...flags) => traceviewJson(["analyze", folder(), ...flags]);
  const [plain, anonymous] = [run(), run("--anonymize")];
  expect(run("--anonymize")).toEqual(anonymous);
  expect(anonymous.totals).toEqual(plain.totals);
  expect(anonymous.headlines).toEqual(plain.headlines);
  expect(anonymous.mods.mods.map(({ status }) => status)).toEqual(plain.mods.mods.map(({ status }) => status));
});

test("the terminal says that names appear, unless they do not", () => {
  const said = (...flags) => traceview(["analyze", folder(), "--out", folderWith(), ...flags]).stdout;
  expect(said()).toContain("--anonymize");
  expect(said("--anonymize")).not.toContain("names");
});
