import { isObject, type Text } from "./fields.js";

/** A tool call's argument, when it is a string that is not empty. */
export function argument(input: Text | undefined, name: string): string | undefined {
  const value = valueIn(input, name);
  return typeof value === "string" && value ? value : undefined;
}

/** Whether a call of a read tool starts below the file's first line. */
export function readsFurtherOn(input: Text | undefined): boolean {
  const offset = valueIn(input, "offset");
  return typeof offset === "number" && offset > 1;
}

function valueIn(input: Text | undefined, name: string): unknown {
  const values = input?.json();
  return isObject(values) ? values[name] : undefined;
}
