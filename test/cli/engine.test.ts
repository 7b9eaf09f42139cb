import { setFlagsFromString } from "node:v8";
import { expect, test, vi } from "vitest";
import { optimiseSooner } from "../../src/cli/engine.js";

vi.mock("node:v8");

test("the inlining limit is left alone, since changing it while the optimiser runs aborts Node", () => {
  optimiseSooner();
  expect(setFlagsFromString.mock.calls.join(" ")).not.toContain("--max-inlined-bytecode-size=");
});
