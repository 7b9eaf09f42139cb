import { describe, expect, it } from "vitest";
import { ClaudeCodeLog } from "../support/claude-code-log.js";
import { pluck, predecessors, rowsOf } from "../support/rows.js";

const READ = ["Read", { file_path: "menu.ts" }];
const STARTS = { a: "2026-11-02T09:00:00Z", b: "2026-11-02T10:00:00Z" };

/** A session behind a gateway that gives no request ids, numbers its replies from one and each reply's calls from zero. */
function relayed(options = {}, { reply = (n) => `msg_${n}`, call = "call_0" } = {}) {
  const log = new ClaudeCodeLog(options);
  const next = log.next.bind(log);
  log.next = (kind) => (kind === "msg" ? reply(++log.counts.msg) : kind === "toolu" ? call : next(kind));
  const answer = (fields) => log.reply({ fields: { requestId: undefined }, ...fields });
  return { log: log.prompt("Add a rye loaf."), answer };
}

function worked(session, ids) {
  const { answer } = relayed({ session, start: STARTS[session] }, ids);
  answer({ input: 5000, calls: [READ] }).result("one");
  answer({ input: 5100, calls: [READ] }).result("three");
  return answer({ input: 5200 });
}

describe("short ids", () => {
  it("do not merge unrelated sessions whose prompts are of one size", async () => {
    const [a, b] = [worked("a"), worked("b")];
    const { request, tool } = await rowsOf({ a: a.records, b: b.records, copy: b.records });
    for (const session of ["a", "b"]) {
      const own = request.filter((row) => row.session === session);
      expect(pluck(own, "promptTokens")).toEqual([5000, 5100, 5200]);
      expect(predecessors(own)).toEqual([null, 0, 1]);
    }
    expect(tool).toHaveLength(4);
  });

  it.each(["call_0", "functions.ReadTheMenu:0"])("do not merge the calls of replies that each use %s", async (call) => {
    const { request, tool } = await rowsOf({ a: worked("a", { call }).records });
    expect(pluck(tool, "request", "resultChars")).toEqual([
      [request[0].key, 3],
      [request[1].key, 5],
    ]);
  });

  it("still show a fork's unmarked copies to be copies", async () => {
    const log = worked("a");
    const fork = log.fork("b", () => ({})).prompt("Try spelt.");
    const { request, tool } = await rowsOf({ a: log.records, b: fork.reply({ input: 0, read: 5300 }).records });
    expect(pluck(request, "session")).toEqual(["a", "a", "a", "b"]);
    expect(predecessors(request)).toEqual([null, 0, 1, 2]);
    expect(tool).toHaveLength(2);
  });

  it.each([
    ["its time", () => ({})],
    ["its request id", (minute) => ({ requestId: "req_1", timestamp: `2026-11-02T09:0${minute}:00Z` })],
  ])("count a copy under a new uuid once, by %s", async (_, fieldsAt) => {
    const logOf = (session, minute) =>
      relayed({ session }).log.reply({ calls: [READ], fields: { requestId: undefined, ...fieldsAt(minute) } }).records;
    const { request, tool } = await rowsOf({ a: logOf("a", 1), b: logOf("b", 2) });
    expect([request.length, tool.length]).toEqual([1, 1]);
  });

  it("count a turn once when a resume writes it again with new uuids", async () => {
    const { log, answer } = relayed({ version: "1.0.128" });
    const prompt = log.leaf;
    answer({ input: 5000, calls: [READ] }).result();
    Object.assign(log, { leaf: prompt, counts: { ...log.counts, msg: 0 } }).wait(600);
    const { request, tool } = await rowsOf({ log: answer({ input: 5000, calls: [READ] }).result().records });
    expect([request.length, tool.length]).toEqual([1, 1]);
  });

  it.each(["msg_", "chatcmpl-"])("such as %s1 count once in a subagent's log and its progress records", async (id) => {
    const ids = { reply: (n) => id + n };
    const agent = relayed({ agentId: "a1" }, ids);
    agent.answer({ input: 900, calls: [READ] }).result();
    const { log, answer } = relayed({}, ids);
    answer({ input: 5000, calls: [["Task", { subagent_type: "taster" }]] });
    // Progress records leave out a reply's text.
    for (const message of agent.log.records.filter((_, index) => index !== 1)) {
      log.line("progress", { data: { type: "agent_progress", agentId: "a1", message } });
    }
    const { request, tool } = await rowsOf({ log: log.records, agent: agent.log.records });
    expect(pluck(request, "promptTokens").sort()).toEqual([5000, 900]);
    expect(pluck(tool, "name").sort()).toEqual(["Read", "Task"]);
  });

  it("leave each call its own hook runs", async () => {
    const guarded = (session) => {
      const { log, answer } = relayed({ session, start: STARTS[session] });
      for (const input of [5000, 5100]) {
        const data = { type: "hook_progress", hookEvent: "PreToolUse", command: "guard.sh" };
        answer({ input, calls: [READ] }).line("progress", { parentToolUseID: "call_0", data });
        log.result("PreToolUse:Read hook error: [guard.sh]: No.", { failed: true });
      }
      return log.records;
    };
    const { mod } = await rowsOf({ a: guarded("a"), b: guarded("b") });
    expect(pluck(mod, "action")).toEqual(Array(4).fill("blocked"));
  });
});
