import { expect, test } from "vitest";
import { traceview } from "../support/cli.js";
import { folderWith } from "../support/files.js";
import { compareIn, findingsIn, run, trajectory, trialResult } from "./support.js";

const ARMS = ["a=a", "b=b"];
const ROLLOUT = "agent/sessions/2026/11/02/rollout-1.jsonl";
const used = (prompt_tokens, more = {}) => ({ metrics: { prompt_tokens, completion_tokens: 0, ...more } });
const failed = (type) => ({ exception_info: { exception_type: type } });
const stdout = (input) => [
  { type: "thread.started", thread_id: `stream-${input}` },
  { type: "turn.started" },
  { type: "turn.completed", usage: { input_tokens: input, cached_input_tokens: 0, output_tokens: 0 } },
];

const HARBOR = {
  "a/result.json": { n_total_trials: 2, stats: {} },
  "a/x__1/result.json": trialResult("org/x", 1),
  [`a/x__1/${ROLLOUT}`]: run(1000).records,
  "a/x__1/agent/trajectory.json": trajectory("another-id", [used(1000)]),
  "a/x__1/agent/codex.txt": stdout(1000),
  "a/y__1/result.json": trialResult("y", 0.5),
  [`a/y__1/${ROLLOUT}`]: run(5000).records,
  "b/x__1/result.json": trialResult("org/x", 1, { ...failed("AgentTimeoutError"), task_checksum: "decade" }),
  "b/x__1/agent/trajectory.json": trajectory("only-this", [used(200), used(300)]),
  "b/x__1/agent/codex.txt": stdout(500),
  "b/y__1/result.json": trialResult("y", null, { ...failed("EnvironmentError"), agent_execution: null }),
};

test("a Harbor trial counts its best source once, and one that died is listed", () => {
  const { runs, of, leftOut, arms, pairs, method } = findingsIn(HARBOR, ARMS);
  expect(method.taskSources).toEqual(["harbor"]);
  expect(runs).toMatchObject([
    { task: "org/x", promptTokens: 1000, pass: 1, wallSeconds: 100, suite: "bakery-bench" },
    { task: "y", promptTokens: 5000, pass: 0, reward: 0.5 },
    { task: "org/x", promptTokens: 500, requests: 2, pass: 1 },
    { task: "y", costUsd: null, pass: null },
  ]);
  expect(of("cost")).toMatchObject({ estimate: 0.5, tasks: 1 });
  expect(leftOut).toContainEqual(expect.objectContaining({ task: "y", reason: "no-log", error: "EnvironmentError" }));
  expect(arms[1]).toMatchObject({ timeouts: 1, errors: 1, passedDespiteError: 1 });
  expect(pairs[0].confounds).toContainEqual({ kind: "task-version", tasks: ["org/x"] });
});

test("--errors-fail fails timeouts and errors, and keeps their tokens", () => {
  const { of } = findingsIn(HARBOR, [...ARMS, "--errors-fail"]);
  expect([of("pass").estimate, of("reward").estimate, of("cost").estimate]).toEqual([-0.5, -0.75, 0.5]);
});

test("with no log at all, Harbor's own totals are compared, over a trial's steps too", () => {
  const step = (cost_usd, reward) => ({ agent_result: { cost_usd }, verifier_result: { rewards: { reward } } });
  const found = findingsIn(
    {
      "a/x/result.json": trialResult("x", 1, { agent_result: { cost_usd: 2 } }),
      "b/x/result.json": trialResult("x", null, { step_results: [step(0.5, 1), step(1, 0)] }),
      "b/y/result.json": '{"task_name": "y", "trial_',
    },
    ARMS,
  );
  expect([found.of("cost").estimate, found.of("reward").estimate]).toEqual([0.75, -0.5]);
  expect(found.notices).toMatchObject([{ kind: "harbor-totals" }]);
  expect(compareIn(found.cwd, ARMS).stderr).toMatch(/b\/y\/result\.json: not valid JSON/);
});

test("a SWE-bench summary grades every submitted instance, found by path or working directory", () => {
  const [one, twelve] = ["crumb__crumb-1", "crumb__crumb-12"];
  const summary = (resolved_ids) => ({
    submitted_ids: [one, twelve],
    resolved_ids,
    incomplete_ids: ["crumb__crumb-9"],
  });
  const { runs, of } = findingsIn(
    {
      "a/model.first.json": summary([one, twelve]),
      "a/model.second.json": summary([]),
      [`a/second/${one}.jsonl`]: run(1000).records,
      [`a/first/${one}.jsonl`]: run(3000).records,
      "b/model.run.json": summary([twelve]),
      "b/log.jsonl": run(500, { cwd: `/work/${twelve}` }).records,
      [`b/${one}/log.jsonl`]: run(1000).records,
    },
    ARMS,
  );
  expect(runs.map(({ task, promptTokens, pass }) => [task, promptTokens, pass])).toEqual([
    [one, 1000, 0],
    [one, 3000, 1],
    [twelve, null, 1],
    [twelve, null, 0],
    [one, 1000, 0],
    [twelve, 500, 1],
  ]);
  expect(of("pass")).toMatchObject({ estimate: 0, tasks: 2 });
});

function exported(files) {
  const { stdout, stderr } = traceview(["export", folderWith(files), "--format", "jsonl", "--no-index"]);
  const rows = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { stderr, of: (kind) => rows.filter((row) => row.kind === kind) };
}

test("a trajectory gives requests, cache writes, tool calls and subagents, and a bad step costs only itself", () => {
  const extra = { cache_creation_input_tokens: 300, cache_creation: { ephemeral_1h_input_tokens: 100 } };
  const call = {
    tool_calls: [{ tool_call_id: "c1", function_name: "bash_command", arguments: { keystrokes: "echo hi > a.txt" } }],
    observation: { results: [{ source_call_id: "c1", content: "12345" }] },
  };
  const child = { ...trajectory("run", [used(70)]), trajectory_id: "helper" };
  const steps = [
    { ...used(1000, { cached_tokens: 600, extra }), ...call },
    used("many"),
    { llm_call_count: 0 },
    used(1200),
  ];
  const { of, stderr } = exported({
    "first.json": trajectory("run", steps, { subagent_trajectories: [child] }),
    "continued.json": trajectory("run", [{ ...used(1000), is_copied_context: true }, used(50)]),
  });
  expect(stderr).toMatch(/first\.json:3: metrics\.prompt_tokens is not a count/);
  const requests = of("request").sort((a, b) => a.promptTokens - b.promptTokens);
  expect(requests).toMatchObject([
    { promptTokens: 50, first: false },
    { promptTokens: 70, purpose: "subagent", session: "run" },
    { promptTokens: 1000, cacheReadTokens: 600, cacheWriteTokens: 300, cacheWriteLongTokens: 100, first: true },
    { promptTokens: 1200, previous: requests[2].key, model: "test-model", origin: "trajectory" },
  ]);
  expect(of("tool")).toMatchObject([{ name: "bash_command", group: "shell", resultChars: 5, writesFiles: true }]);
});

test("other commands do not count a trajectory beside its native log, nor one quoted in another file", () => {
  const { of } = exported({
    [`x/${ROLLOUT}`]: run(1000).records,
    "x/agent/trajectory.json": trajectory("another-id", [used(1000)]),
    "notes.json": { example: trajectory("quoted", [used(7)]) },
  });
  expect(of("request")).toHaveLength(1);
});

const trial = (folder, task, steps, more) => ({
  [`${folder}/${task}__x/result.json`]: trialResult(task, 1),
  [`${folder}/${task}__x/agent/trajectory.json`]: trajectory("session", steps, more),
});

test("trials whose trajectories share a made-up id stay apart", () => {
  const files = {
    ...trial("a", "t1", [used(100)]),
    ...trial("a", "t2", [used(300)]),
    ...trial("b", "t1", [used(100)]),
    ...trial("b", "t2", [used(100)]),
  };
  expect(findingsIn(files, [...ARMS, "--metric", "input"]).comparisons[0].estimate).toBe(0.5);
});

test("a trajectory that lacks some steps' usage, or sums calls under a limit, is warned of", () => {
  const partial = trial("b", "t1", [used(100), {}], { final_metrics: { total_prompt_tokens: 400 } });
  const { stderr } = compareIn({ ...trial("a", "t1", [{ ...used(400), llm_call_count: 3 }]), ...partial }, [
    ...ARMS,
    "--max-requests",
    "2",
    "--json",
  ]);
  expect(stderr).toContain("300 of the input tokens in its totals are not counted");
  expect(stderr).toContain("the request limit may have been passed unseen");
});

test("a result saved as UTF-16 is read, and a cut summary is named", () => {
  const utf16 = (json) => Buffer.from(`\ufeff${JSON.stringify(json)}`, "utf16le");
  const files = {
    "a/t/result.json": trialResult("t", 0),
    "b/t/result.json": utf16(trialResult("t", 1)),
    "b/run.json": '{"total_instances": 5, "sub',
  };
  expect(findingsIn(files, ARMS).of("pass").estimate).toBe(1);
  expect(compareIn(files, ARMS).stderr).toContain("run.json: not valid JSON");
});

test("a trial's result is read however large it is", () => {
  const agent_result = { metadata: { transcript: "x".repeat(9 * 2 ** 20) } };
  const files = {
    "a/t1/result.json": trialResult("t", 1),
    "b/t1/result.json": trialResult("t", 1),
    "b/t2/result.json": trialResult("t", 0, { agent_result }),
  };
  expect(findingsIn(files, ARMS).of("pass").armValue).toBe(0.5);
});
