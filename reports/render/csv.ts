import { stringify } from "csv-stringify/sync";
import { type Cell, isValued, type Table } from "../document.js";
import { plainText } from "./spans.js";

/** Twelve digits drop the noise that adding up prices leaves. */
function fieldOf(cell: Cell): string | number | null {
  if (!isValued(cell)) return plainText(cell);
  return cell.value === null || Number.isInteger(cell.value) ? cell.value : Number(cell.value.toPrecision(12));
}

/** Text that a spreadsheet would run as a formula gets a leading `'`. */
export function withoutFormula(text: string): string {
  return /^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
}

/** Numbers are plain, and an unknown is empty. */
export function renderCsv({ columns, rows, total }: Table): string {
  const records = [columns.map(({ title }): Cell => title), ...rows, ...(total ? [total] : [])];
  return stringify(
    records.map((record) => record.map(fieldOf)),
    { cast: { string: withoutFormula } },
  );
}
