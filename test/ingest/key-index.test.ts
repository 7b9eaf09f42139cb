import fc from "fast-check";
import { expect, it } from "vitest";
import { KeyIndex } from "../../src/events/key-index.js";

it("finds the first row with each key, as a Map would, also when it is full", () => {
  const key = fc.oneof(fc.string({ maxLength: 2 }), fc.string({ unit: "binary" }));
  const agrees = fc.property(fc.array(key, { size: "large" }), key, (keys, other) => {
    const index = new KeyIndex(keys.length);
    const firsts = new Map();
    for (const key of keys) {
      const row = { key };
      if (!firsts.has(key)) firsts.set(key, row);
      expect(index.rows[index.add(row)]).toBe(firsts.get(key));
    }
    expect(index.rows).toEqual([...firsts.values()]);
    for (const key of [...keys, other, null]) expect(index.get(key)).toBe(firsts.get(key));
  });
  fc.assert(agrees, { seed: 1 });
});
