import { crc32 } from "node:zlib";
import { decompress } from "fzstd";
import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  type RowGroup,
} from "hyparquet";
import { UnrelatedFile } from "../format.js";
import { narrow } from "../narrow.js";
import type { Recorder } from "../recorder.js";
import { ARCHIVED_ROW, addRow, refuseNewer } from "./rows.js";

const TELLING_COLUMNS = ["formatVersion", "kind", "key", "harness"];
/** For exports that another tool has merged and compressed. Snappy is built in. */
const compressors = { ZSTD: (input: Uint8Array): Uint8Array => decompress(input) };

/** Reads one row group at a time. Of another program's Parquet file, only the footer is read. */
export async function readParquet(
  size: number,
  slice: (start: number, end: number) => Uint8Array,
  out: Recorder,
): Promise<void> {
  const file: AsyncBuffer = {
    byteLength: size,
    slice(start, end = size) {
      const read = (async () => new Uint8Array(slice(start, Math.min(end, size))).buffer)();
      // A damaged footer may name an impossible range, which the library asks for ahead of time and then forgets.
      read.catch(() => {});
      return read;
    },
  };
  const metadata = await parquetMetadataAsync(file).catch(() => {
    throw new Error("the Parquet file is cut off or damaged");
  });
  if (!TELLING_COLUMNS.every((name) => metadata.schema.some((column) => column.name === name))) {
    throw new UnrelatedFile();
  }

  const checksums = checksumsOf(metadata);
  let rowStart = 0;
  for (const [groupIndex, group] of metadata.row_groups.entries()) {
    const rowEnd = rowStart + Number(group.num_rows);
    const columns = filledColumns(group);
    const fields = Object.fromEntries(Object.entries(ARCHIVED_ROW).filter(([name]) => columns.includes(name)));
    let records: Awaited<ReturnType<typeof parquetReadObjects>> = [];
    try {
      // Damaged pages can decode to other numbers, or keep the decoder busy for minutes.
      if (checksums && (await checksumOf(group, file)) !== checksums[groupIndex]) throw new Error();
      records = await parquetReadObjects({ file, metadata, columns, rowStart, rowEnd, compressors });
    } catch {
      const otherwise = checksums ? "" : ", or compressed with neither Snappy nor zstd";
      out.problem(`rows ${rowStart + 1} to ${rowEnd} are damaged${otherwise}`, null);
    }
    for (const [index, record] of records.entries()) {
      for (const name of columns) {
        if (typeof record[name] === "bigint" || record[name] instanceof Date) record[name] = Number(record[name]);
      }
      refuseNewer(record.formatVersion ?? 0);
      try {
        addRow(narrow(fields, record), rowStart + index + 1, out);
      } catch (error) {
        out.problem(error instanceof SyntaxError ? "not valid JSON" : (error as Error).message, rowStart + index + 1);
      }
    }
    rowStart = rowEnd;
  }
}

/** A tool that rewrites the file may keep its metadata, but the checksums then describe other bytes. */
function checksumsOf({ created_by, key_value_metadata }: FileMetaData): number[] | undefined {
  const stored = key_value_metadata?.find(({ key }) => key === "traceview.crc32")?.value;
  return created_by === "traceview" ? stored?.split(",").map(Number) : undefined;
}

/** It goes column by column, so that a wrong offset in the footer shows too. */
async function checksumOf({ columns }: RowGroup, file: AsyncBuffer): Promise<number> {
  let checksum = 0;
  for (const { meta_data: chunk } of columns) {
    const start = Number(chunk?.dictionary_page_offset ?? chunk?.data_page_offset);
    checksum = crc32(new Uint8Array(await file.slice(start, start + Number(chunk?.total_compressed_size))), checksum);
  }
  return checksum;
}

/** A row group holds one kind, so most of its columns are empty. */
function filledColumns({ columns, num_rows }: RowGroup): string[] {
  return columns
    .filter(({ meta_data }) => meta_data?.statistics?.null_count !== num_rows)
    .map(({ meta_data }) => meta_data?.path_in_schema.join(".") ?? "")
    .filter((name) => Object.hasOwn(ARCHIVED_ROW, name));
}
