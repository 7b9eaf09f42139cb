/** The server in `mcp__<server>__<tool>`, or in the namespace `mcp__<server>`. */
export function mcpServer(name: string): string | undefined {
  return name.startsWith("mcp__") ? name.split("__", 2)[1] : undefined;
}
