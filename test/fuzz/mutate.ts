// Damages a file in the ways that disks, editors and other versions of a harness do, and in some that they do not.

const ODD_VALUES = [
  null,
  true,
  "",
  "constructor",
  "__proto__",
  "\ud800",
  "=1",
  0,
  -1,
  0.5,
  2 ** 31,
  1e12,
  2 ** 53 - 1,
  1e300,
];
const MORE_ODD_VALUES = [[], {}, [null], [{}], "0000-01-01T00:00:00Z", "9999-12-31T23:59:59Z"];
const ODD_BYTES = Buffer.from('"\\{}[],:\n\r\0u-e0\xff\xc3', "latin1");

/** `random` gives numbers from 0 to 1. */
export function mutate(bytes, random) {
  const below = (count) => Math.floor(random() * count);
  const pick = (list) => list[below(list.length)];

  function ofBytes(input) {
    const [at, other] = [below(input.length), below(input.length)];
    const added = pick([[], [pick(ODD_BYTES)], [below(256)], input.subarray(other, other + below(200))]);
    const dropped = pick([0, 1, 1, below(100), input.length]);
    return Buffer.concat([input.subarray(0, at), Buffer.from(added), input.subarray(at + dropped)]);
  }

  function ofLines(input) {
    const lines = input.toString().split("\n");
    const run = lines.splice(below(lines.length), 1 + below(4));
    for (let copies = below(3); copies > 0; copies--) lines.splice(below(lines.length + 1), 0, ...run);
    return Buffer.from(lines.join("\n"));
  }

  /** Swapping the values of like-named fields makes cycles, repeated ids and totals that run backwards. */
  function ofValues(input) {
    const text = input.toString();
    const records = (parses(text) ? [text] : text.split("\n")).filter(parses).map((line) => JSON.parse(line));
    const places = records.flatMap(placesIn);
    if (!places.length) return input;
    const name = pick([...new Set(places.map(([, key]) => key))]);
    const named = places.filter(([, key]) => key === name);
    const alike = places.filter(([holder, key]) => shapeOf(holder[key]) === shapeOf(named[0][0][name]));
    const source = pick([named, alike, null]);
    const odd = pick([undefined, ...ODD_VALUES, ...MORE_ODD_VALUES]);
    for (const [holder] of random() < 0.3 ? named : [pick(named)]) {
      const [other, key] = source ? pick(source) : [{ odd }, "odd"];
      holder[name] = structuredClone(other[key]);
    }
    return Buffer.from(records.map((record) => JSON.stringify(record)).join("\n"));
  }

  let mutated = bytes;
  for (let count = 1 + below(4); count > 0; count--) mutated = pick([ofBytes, ofLines, ofValues, ofValues])(mutated);
  return mutated;
}

function parses(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

const shapeOf = (value) => (typeof value === "string" ? value.length : typeof value);
