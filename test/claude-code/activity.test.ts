import { describe, expect, it } from "vitest";
import { ClaudeCodeLog } from "../support/claude-code-log.js";
import { pluck, rowsOf } from "../support/rows.js";

const started = (options) => new ClaudeCodeLog(options).prompt("Add a rye loaf.");
const calling = (...calls) => started().reply({ write: 1000, text: "", calls });
const bash = (command, more) => ["Bash", { command, ...more }];

describe("tool calls", () => {
  it("have a group, a size without images, and marks for failing, writing and repeating", async () => {
    const log = calling(bash("echo rye >> menu.txt"), bash("ls"), bash("ls"), ["Read"], ["Edit"])
      .result("")
      .result("menu")
      .result("menu")
      .result([
        { type: "text", text: "🥐 bun" },
        { type: "image", source: { data: "AAAA" } },
      ])
      .result("No such file", { failed: true });
    const { tool } = await rowsOf({ log: log.records });
    expect(pluck(tool, "group", "resultChars", "failed", "writesFiles", "repeated")).toEqual([
      ["shell", 0, false, true, false],
      ["shell", 4, false, false, false],
      ["shell", 4, false, false, true],
      ["read", 5, false, null, false],
      ["edit", 12, true, null, false],
    ]);
  });

  it.each([
    ["a command", bash("make"), 59, {}, 60_000],
    [
      "a command that a saved rule allowed",
      bash("make"),
      59,
      { permissionDecision: { source: "user_permanent", reasonType: "rule" } },
      60_000,
    ],
    ["a command within its own timeout", bash("make", { timeout: 600_000 }), 299, {}, 300_000],
    ["a command that outlasted its timeout", bash("make"), 299, {}, null],
    ["a command that a person allowed", bash("make"), 9, { permissionDecision: { source: "user_temporary" } }, null],
    ["an edit that took a minute", ["Edit"], 59, {}, null],
    ["a slow edit where nobody is asked", ["Edit"], 59, { permissionMode: "bypassPermissions" }, 60_000],
    ["a question", ["AskUserQuestion"], 3, {}, null],
  ])("time %s", async (_, call, seconds, fields, durationMs) => {
    const { tool } = await rowsOf({ log: calling(call).wait(seconds).result("ok", fields).records });
    expect(tool[0].durationMs).toBe(durationMs);
  });

  it("do not count the time that a command was queued behind a question", async () => {
    const log = calling(["AskUserQuestion"], bash("make")).wait(50).result("Rye.").wait(4).result();
    expect(pluck((await rowsOf({ log: log.records })).tool, "durationMs")).toEqual([null, 5000]);
  });
});

describe("model time", () => {
  const spans = async (log) =>
    (await rowsOf({ log: log.records })).request.map(({ time, startTime }) => startTime && time - startTime);

  it("runs from the last input, or the last retry, to the reply's last line", async () => {
    const log = started()
      .wait(4)
      .reply({ write: 9, calls: [["Read"]] })
      .wait(100)
      .result();
    log.notice("api_error", { retryInMs: 8000 }).wait(10).reply({ write: 9 });
    expect(await spans(log)).toEqual([6000, 3000]);
  });

  it("is unknown for replies that a resume gave the time of the copy", async () => {
    const log = started({ version: "1.0.120" }).reply({ write: 9 }).prompt("Next.").reply({ write: 19 });
    for (const record of log.records) if (record.type === "assistant") record.timestamp = "2026-11-02T15:00:00Z";
    expect(await spans(log)).toEqual([null, null]);
  });
});

it("counts as turns only what a person typed", async () => {
  const log = started()
    .prompt("<task-notification>done</task-notification>")
    .prompt("<local-command-caveat>Ignore.</local-command-caveat>", { isMeta: true })
    .prompt("<command-name>/model</command-name>")
    .prompt("<local-command-stdout>Set.</local-command-stdout>")
    .prompt("Stop hook feedback:\nAgain.")
    .prompt([{ type: "text", text: "[Request interrupted by user]" }])
    .prompt("Wake up.", { origin: { kind: "scheduled" } })
    .attach({ type: "queued_command", commandMode: "prompt", prompt: "And spelt." })
    .prompt([{ type: "image" }, { type: "text", text: "This?" }]);
  expect(pluck((await rowsOf({ log: log.records })).turn, "chars")).toEqual([15, 10, 5]);
});

it("tells failures apart", async () => {
  const failure = (error, apiErrorStatus) => ({ isApiErrorMessage: true, error, apiErrorStatus });
  const log = started()
    .notice("api_error", { error: { status: 529 } })
    .reply({ write: 9, calls: [["Write"]], message: { stop_reason: "max_tokens" } })
    .localReply("API Error: the response exceeded the output token maximum.", failure("max_output_tokens"))
    .localReply("Prompt is too long", failure("invalid_request", 400))
    .localReply("You have run out.", failure("rate_limit", 429))
    .localReply("API Error: 500 Oops", failure())
    .prompt("Again.")
    .reply({ write: 9, message: { stop_reason: null } })
    .prompt("[Request interrupted by user]");
  expect(pluck((await rowsOf({ log: log.records })).error, "errorKind", "status", "request")).toEqual([
    ["retry", 529, null],
    ["output-cap", null, "msg_invented_session-1_1"],
    ["overflow", 400, null],
    ["usage-limit", 429, null],
    ["other", 500, null],
    ["abort", null, "msg_invented_session-1_6"],
  ]);
});

it("notes each sign of a call that is not logged", async () => {
  const log = started({ version: "2.1.50" })
    .raw({ type: "ai-title" })
    .reply({ write: 5000, calls: [bash("ls"), ["WebSearch"]] })
    .result()
    .result()
    .notice("stop_hook_summary", { hookInfos: [{ command: "Is it done?", promptText: "Is it done?" }] })
    .notice("turn_duration")
    .notice("away_summary")
    .raw({ type: "ai-title" });
  expect(pluck((await rowsOf({ log: log.records })).unlogged, "purpose", "model", "request", "certain")).toEqual([
    ["title", "claude-haiku-4-5", null, true],
    ["command-check", "claude-haiku-4-5", null, false],
    ["web-search", "claude-sonnet-4-6", null, true],
    ["prompt-hook", "claude-haiku-4-5", null, true],
    ["prompt-suggestion", "claude-sonnet-4-6", "msg_invented_session-1_1", false],
    ["recap", "claude-sonnet-4-6", "msg_invented_session-1_1", true],
  ]);
});

it("measures only the text of a queued prompt that holds an image", async () => {
  const prompt = [
    { type: "text", text: "Like this." },
    { type: "image", source: { type: "base64", data: "A".repeat(4000) } },
  ];
  const log = new ClaudeCodeLog().attach({ type: "queued_command", commandMode: "prompt", prompt });
  expect(pluck((await rowsOf({ log: log.records })).turn, "chars")).toEqual([10]);
});
