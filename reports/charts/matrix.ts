import type { Chart } from "../document.js";
import { count } from "../numbers.js";
import { said } from "../wording.js";
import {
  amountAxis,
  type ChartHeading,
  chartOf,
  fitted,
  layer,
  rounded,
  rowAxis,
  runsOf,
  seriesColour,
} from "./spec.js";
import type { Series } from "./theme.js";

interface MatrixRow {
  label: string;
  /** For each column, an index into the chart's `states`, or null for an empty cell. */
  cells: (number | null)[];
  /** Written beside the row, such as "4 of 23". */
  text?: string;
}

interface MatrixChart extends ChartHeading {
  /** Such as "Sessions, oldest first". */
  xTitle: string;
  /** The columns' names, for the tooltips. */
  columns: string[];
  /** The most notable first, such as acted and then loaded. */
  states: Series[];
  rows: MatrixRow[];
}

const MOST_ROWS = 30;
const MOST_COLUMNS = 60;
const MOST_MERGED = 30;
const FEWEST_PLACES = 12;

/** A grid of states, such as mods against sessions. Of very many columns, a cell is filled by its states' shares. */
export function matrixChart(chart: MatrixChart): Chart {
  const { states, columns } = chart;
  const rows = chart.rows.slice(0, MOST_ROWS);
  const runs = runsOf([...columns.keys()], columns.length > MOST_COLUMNS ? MOST_MERGED : MOST_COLUMNS);
  const merged = runs[0]?.length ?? 1;
  const cells = rows.flatMap(({ label, cells }, row) =>
    runs.flatMap((run, place) => {
      const span = [...new Set([run[0], run.at(-1)])].map((column) => columns[column ?? 0]).join(" to ");
      let filled = 0;
      return states.flatMap(({ name }, series) => {
        const found = run.filter((column) => cells[column] === series).length;
        if (!found) return [];
        const left = rounded(place + (0.88 * filled) / run.length);
        filled += found;
        const tip = `${label} · ${span}: ${name}${merged > 1 ? ` in ${found} of ${run.length}` : ""}`;
        return [{ row, series, left, right: rounded(place + (0.88 * filled) / run.length), tip }];
      });
    }),
  );
  const places = Math.max(runs.length, FEWEST_PLACES);
  const ends = [...new Set([0, runs.length - 1])];
  const labels = ends.map((place) => count(place ? columns.length : 1));
  const x = amountAxis({ domain: [0, places], values: ends.map((place) => place + 0.44), labels }, chart.xTitle, {
    grid: false,
  });
  const names = rows.map(({ label }) => fitted(label, 190));
  const y = rowAxis(names, true);
  const texts = rows.map(({ text = "" }, row) => ({ row, text: fitted(text, 130) }));
  const remarks = said(
    chart.rows.length > rows.length && `The first ${MOST_ROWS} of ${count(chart.rows.length)} rows.`,
    merged > 1 && `Neighbours are grouped ${count(merged)} to a cell, which is filled by their shares.`,
  );
  return chartOf(chart, {
    height: Math.max(1, rows.length) * 22,
    remark: remarks.join(" "),
    layers: [
      layer(
        cells,
        { type: "rect" },
        { y, x: x("left"), x2: { field: "right" }, color: seriesColour(states, cells, { beside: names }) },
      ),
      layer(texts, { type: "text", align: "left", x: "width", dx: 8 }, { y, text: { field: "text" } }),
    ],
  });
}
