/**
 * Finds rows by their keys. A Map of this many strings is several times slower: the engine hashes each new string
 * outside compiled code, and a look-up follows pointers all over the heap.
 */
export class KeyIndex<R extends { key: string }> {
  /** One for each key, in the order in which they were added. */
  readonly rows: R[] = [];
  /** Pairs of a key's hash and one more than its row's place. At most half are taken. */
  private readonly slots: Int32Array;

  constructor(capacity: number) {
    this.slots = new Int32Array(2 ** (34 - Math.clz32(capacity)));
  }

  /** The place of the row that has this one's key. It is added if there is none. */
  add(row: R): number {
    const { slots } = this;
    const { key } = row;
    const hash = hashOf(key);
    const at = this.slotOf(key, hash);
    if (!slots[at + 1]) {
      slots[at] = hash;
      slots[at + 1] = this.rows.push(row);
    }
    return (slots[at + 1] as number) - 1;
  }

  get(key: string | null): R | undefined {
    const place = key === null ? 0 : this.slots[this.slotOf(key, hashOf(key)) + 1];
    return place ? this.rows[place - 1] : undefined;
  }

  /** The slot that holds a key, or the free one where it belongs. */
  private slotOf(key: string, hash: number): number {
    const { slots, rows } = this;
    for (let at = hash << 1; ; at += 2) {
      at &= slots.length - 1;
      const place = slots[at + 1];
      if (!place || (slots[at] === hash && rows[place - 1]?.key === key)) return at;
    }
  }
}

/** FNV-1a, with the high bits folded down. */
function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}
