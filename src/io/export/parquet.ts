import { crc32 } from "node:zlib";
import { ByteWriter, type ParquetWriteOptions, ParquetWriter } from "hyparquet-writer";
import type { ColumnType } from "../../events/column.js";
import type { EventRows } from "../../events/kinds.js";

const ROWS_PER_GROUP = 50_000;

type SchemaElement = NonNullable<ParquetWriteOptions["schema"]>[number];

interface Storage {
  element: Omit<SchemaElement, "name">;
  convert(value: unknown): unknown;
}

const same = (value: unknown): unknown => value;
const toBigInt = (value: unknown): bigint => BigInt(value as number);
const STRING = { type: "BYTE_ARRAY", converted_type: "UTF8" } as const;
const STORAGE: Record<ColumnType, Storage> = {
  text: { element: STRING, convert: same },
  integer: { element: { type: "INT64" }, convert: toBigInt },
  number: { element: { type: "DOUBLE" }, convert: same },
  time: {
    element: {
      type: "INT64",
      converted_type: "TIMESTAMP_MILLIS",
      logical_type: { type: "TIMESTAMP", isAdjustedToUTC: true, unit: "MILLIS" },
    },
    convert: toBigInt,
  },
  flag: { element: { type: "BOOLEAN" }, convert: same },
  json: { element: STRING, convert: (value) => JSON.stringify(value) },
};

/** One wide table. Each row group holds one kind, so that a query for one kind skips the others. */
export function* parquetChunks(
  rows: EventRows,
  columns: Map<string, ColumnType>,
  formatVersion: number,
): Generator<Uint8Array> {
  const schema: SchemaElement[] = [
    { name: "events", num_children: columns.size },
    ...[...columns].map(([name, type]) => ({ name, repetition_type: "OPTIONAL" as const, ...STORAGE[type].element })),
  ];
  const writer = new ByteWriter();
  const parquet = new ParquetWriter({ writer, schema, createdBy: "traceview" });
  const written = (): Uint8Array => {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  };
  yield written();

  const checksums: number[] = [];
  for (const [kind, all] of Object.entries(rows)) {
    const constants: Record<string, unknown> = { formatVersion, kind };
    for (let start = 0; start < all.length; start += ROWS_PER_GROUP) {
      const group: Record<string, unknown>[] = all.slice(start, start + ROWS_PER_GROUP);
      const columnData = [...columns].map(([name, type]) => {
        const { convert } = STORAGE[type];
        const data = Object.hasOwn(group[0] ?? {}, name)
          ? group.map((row) => (row[name] === null ? null : convert(row[name])))
          : new Array(group.length).fill(name in constants ? convert(constants[name]) : null);
        return { name, data };
      });
      parquet.write({ columnData, rowGroupSize: ROWS_PER_GROUP });
      const bytes = written();
      checksums.push(crc32(bytes));
      yield bytes;
    }
  }
  parquet.kvMetadata = [{ key: "traceview.crc32", value: checksums.join(",") }];
  parquet.finish();
  yield written();
}
