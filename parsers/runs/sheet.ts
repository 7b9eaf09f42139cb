import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parse } from "csv-parse/sync";
import { greatest, max } from "d3-array";
import { InputError } from "../../src/events/input-error.js";
import { valueAt } from "../../src/events/maps.js";
import { columnKey } from "../../src/events/run.js";
import { isObject } from "../fields.js";

/** Only JSON gives numbers, and those need no guess at a decimal mark. */
export type SheetCell = string | number;

export interface Sheet {
  titles: string[];
  rows: SheetRow[];
  /** Null for JSON. */
  delimiter: string | null;
}

interface SheetRow {
  /** As a spreadsheet numbers it, or the line of JSON Lines. */
  row: number;
  cells: SheetCell[];
}

const DELIMITERS = [",", "\t", ";", "|"];
const ROWS_ABOVE_HEADER = 30;

/** Reads CSV, TSV, JSON Lines or a JSON list. `isKey` knows the titles that mark the header row. */
export function readSheet(name: string, bytes: Buffer, isKey: (title: string) => boolean): Sheet {
  const text = legacyHookDecode(bytes);
  if (text.startsWith("PK\x03\x04")) throw new InputError(`${name} is a workbook. Save the sheet as CSV.`);
  const sheet = /^\s*(\[\s*)?\{\s*"/m.test(text.slice(0, 4096))
    ? jsonSheet(name, text)
    : delimitedSheet(name, bytes, isKey);
  if (!sheet.rows.length)
    throw new InputError(`${name} has no runs. It needs a header, and then one row for each run.`);
  return sheet;
}

function delimitedSheet(name: string, bytes: Buffer, isKey: (title: string) => boolean): Sheet {
  const split = (delimiter: string, opening: boolean): SheetRow[] =>
    parse(bytes, {
      delimiter,
      bom: true,
      record_delimiter: ["\r\n", "\n", "\r"],
      ltrim: true,
      relax_quotes: true,
      relax_column_count: true,
      ...(opening && { to: ROWS_ABOVE_HEADER, skip_records_with_error: true }),
    })
      .map((cells, index) => ({ row: index + 1, cells: cells.map(tidy) }))
      .filter(filled);

  const keys = (row?: SheetRow): number => row?.cells.filter((cell) => isKey(String(cell))).length ?? 0;
  const readings = DELIMITERS.map((delimiter) => {
    const opening = split(delimiter, true);
    const widest = max(opening, filled) ?? 0;
    const wide = opening.filter((row) => filled(row) > widest / 2);
    return { delimiter, header: greatest(opening.filter(keys), filled) ?? wide[0] };
  });
  const best = greatest(readings, ({ header }) => (header ? filled(header) * (1 + keys(header)) : 0));
  if (!best?.header) return { titles: [], rows: [], delimiter: null };

  const { delimiter, header } = best;
  const titles = header.cells.map(String);
  let all: SheetRow[];
  try {
    all = split(delimiter, false);
  } catch (error) {
    const row = (error as { records: number }).records + 1;
    throw new InputError(`${name}, row ${row}: a quotation mark opens a cell and is never closed.`);
  }
  const repeatsHeader = ({ cells }: SheetRow): boolean =>
    titles.every((title, index) => columnKey(title) === columnKey(String(cells[index] ?? "")));
  const rows = all.filter((row) => row.row > header.row && !repeatsHeader(row) && !isComment(row));
  const long = rows.find(({ cells }) => cells.slice(titles.length).some((cell) => cell !== ""));
  if (long) {
    const counts = `${long.cells.length} cells, but the header has ${titles.length}`;
    throw new InputError(`${name}, row ${long.row}: ${counts}. Put quotes around a value that holds "${delimiter}".`);
  }
  return { titles, rows, delimiter };
}

function filled({ cells }: SheetRow): number {
  return cells.filter((cell) => cell !== "").length;
}

function isComment({ cells }: SheetRow): boolean {
  return String(cells[0]).startsWith("# ");
}

/** Drops padding, and the apostrophe that keeps a spreadsheet from running a cell as a formula. */
function tidy(cell: string): string {
  return cell.trim().replace(/^'(?=[=+\-@])/, "");
}

function jsonSheet(name: string, text: string): Sheet {
  const parsed = (json: string, place: string): unknown => {
    try {
      // Python writes NaN for a missing number.
      return JSON.parse(json.replace(/("(?:[^"\\]|\\.)*")|\bNaN\b/g, (_, text) => text ?? "null"));
    } catch {
      throw new InputError(`${place}: not valid JSON. A ledger has one object on each line, or one list of objects.`);
    }
  };
  const items = text.trimStart().startsWith("[")
    ? (parsed(text, name) as unknown[])
    : text.split(/\r\n?|\n/).map((line, index) => (line.trim() ? parsed(line, `${name}, row ${index + 1}`) : null));

  const titles: string[] = [];
  const places = new Map<string, number>();
  const rows = items.flatMap((item, index) => {
    if (item === null) return [];
    if (!isObject(item)) throw new InputError(`${name}, row ${index + 1}: not an object.`);
    const cells: SheetCell[] = [];
    for (const [title, cell] of flattened(item, "")) {
      const place = valueAt(places, columnKey(title), () => titles.push(title) - 1);
      cells[place] = cell;
    }
    return { row: index + 1, cells };
  });
  return { titles, rows, delimiter: null };
}

/** Nested fields get dotted titles. */
function flattened(object: Record<string, unknown>, prefix: string): [string, SheetCell][] {
  return Object.entries(object).flatMap(([title, value]): [string, SheetCell][] => {
    if (isObject(value)) return flattened(value, `${prefix}${title}.`);
    return [[prefix + title, typeof value === "number" ? value : String(value ?? "").trim()]];
  });
}
