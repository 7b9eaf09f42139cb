import type { Item } from "./bodies/items.js";
import type { Call } from "./threads.js";

/** One message in the tree of everything that was sent. The path to it is a prefix of some request. */
export interface Node {
  item: Item | undefined;
  next: Map<string, Node>;
  /** The completed calls whose messages end here. */
  calls: Call[];
}

export const newNode = (item?: Item): Node => ({ item, next: new Map(), calls: [] });

/** Adds a request's messages to the tree, and returns the node of each. */
export function walk(root: Node, items: Item[]): Node[] {
  let node = root;
  return items.map((item) => {
    const { hash } = item.sent;
    const next =
      node.next.get(hash) ?? [...node.next.values()].find((known) => keepsPrefix(item, known)) ?? newNode(item);
    node.next.set(hash, next);
    node = next;
    return next;
  });
}

/** Whether a message that is spelled differently from an earlier one still leaves the cached prefix as it was. */
function keepsPrefix(item: Item, { item: earlier, next, calls }: Node): boolean {
  if (!earlier) return false;
  if (earlier.unseen) return item.from === "model";
  // After an interruption, a client may add blocks to the last message instead of starting another.
  const grew =
    item.blocks.length > earlier.blocks.length && earlier.blocks.every((block, at) => block === item.blocks[at]);
  return grew && earlier.blocks.length > 0 && calls.length > 0 && !next.size;
}

/** Where the latest reply lies among a request's messages. A reply at the very end is only a prefill. */
export function lastReplyIn(items: Item[]): { start: number; end: number } | undefined {
  const afterwards = items.findLastIndex(({ from }) => from !== "model");
  const end = items.findLastIndex(({ from }, index) => from === "model" && index < afterwards) + 1;
  return end
    ? { start: items.findLastIndex(({ from }, index) => from !== "model" && index < end) + 1, end }
    : undefined;
}

/** Dice's coefficient of two conversations. Setup text is left out, since unrelated threads share it. */
export function overlap(a: Item[], b: Item[]): number {
  const conversation = (items: Item[]): Set<Item> => new Set(items.filter(({ from }) => from !== "setup"));
  const [first, second] = [conversation(a), conversation(b)];
  const shared = [...first].filter((item) => second.has(item)).length;
  return shared && (2 * shared) / (first.size + second.size);
}
