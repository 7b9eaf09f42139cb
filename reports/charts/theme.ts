/** After Okabe and Ito's colour-blind safe palette, with each hue visible on both white and near-black. */
const HUES = {
  blue: "#2679c2",
  sky: "#7cc0ec",
  orange: "#e69f00",
  green: "#009e73",
  vermilion: "#d5500a",
  pink: "#cc79a7",
  violet: "#7a5cc0",
  olive: "#8f8a2b",
  grey: "#8b949e",
  faint: "#d5dae0",
} as const;

/** The same thing has the same colour in every chart. */
export const COLOURS = {
  uncached: HUES.orange,
  cacheRead: HUES.sky,
  cacheWrite: HUES.blue,
  output: HUES.green,
  miss: HUES.vermilion,
  compaction: HUES.violet,
  /** Any amount that has no colour of its own. */
  plain: HUES.blue,
  failed: HUES.vermilion,
  cold: HUES.orange,
  warm: HUES.sky,
  confirmed: HUES.vermilion,
  likely: HUES.orange,
  /** Unknown, unexplained, a remainder, or no measurable change. */
  neutral: HUES.grey,
  baseline: HUES.grey,
  better: HUES.blue,
  worse: HUES.vermilion,
  acted: HUES.blue,
  loaded: HUES.faint,
  unused: HUES.orange,
} as const;

/** A recurring thing, or a place in the sequence for things with no fixed colour. Arm N takes `armColour(N)`. */
export type Colour = keyof typeof COLOURS | number;

const SEQUENCE = [HUES.blue, HUES.orange, HUES.green, HUES.pink, HUES.sky, HUES.olive, HUES.violet, HUES.vermilion];

export function hexOf(colour: Colour): string {
  return typeof colour === "number" ? (SEQUENCE[colour % SEQUENCE.length] ?? HUES.grey) : COLOURS[colour];
}

/** The baseline is arm 0. */
export const armColour = (index: number): Colour => (index === 0 ? "baseline" : index - 1);

export interface Series {
  name: string;
  /** By default, the series' place in the sequence. */
  colour?: Colour;
}

/** The three parts of a prompt, in the order in which they are stacked. */
export const PROMPT_SERIES: Series[] = [
  { name: "Cache reads", colour: "cacheRead" },
  { name: "Cache writes", colour: "cacheWrite" },
  { name: "Uncached input", colour: "uncached" },
];

export const TOKEN_SERIES: Series[] = [...PROMPT_SERIES, { name: "Output", colour: "output" }];

/** The parts of a bill. */
export const COST_SERIES: Series[] = [...TOKEN_SERIES, { name: "Web searches", colour: "neutral" }];

/** Everything that is not data. The HTML pages swap these for their dark theme. */
export const INK = { text: "#1f2328", quiet: "#59636e", grid: "#e6e9ed", paper: "#ffffff" } as const;

export const WIDTH = 700;
export const PADDING = 16;
export const LABEL_SIZE = 12;
export const TITLE_SIZE = 15;

const labels = { labelFontSize: LABEL_SIZE, labelColor: INK.quiet };

export const CONFIG = {
  font: "-apple-system, 'Segoe UI', Helvetica, Arial, sans-serif",
  view: { stroke: null },
  title: {
    anchor: "start",
    frame: "bounds",
    color: INK.text,
    fontSize: TITLE_SIZE,
    fontWeight: 600,
    lineHeight: 20,
    offset: 14,
    subtitleColor: INK.quiet,
    subtitleFontSize: LABEL_SIZE,
    subtitleLineHeight: 16,
    subtitlePadding: 6,
  },
  axis: {
    ...labels,
    domain: false,
    ticks: false,
    labelPadding: 8,
    labelLimit: 0,
    gridColor: INK.grid,
    titleColor: INK.quiet,
    titleFontSize: LABEL_SIZE,
    titleFontWeight: 400,
    titlePadding: 10,
  },
  legend: { ...labels, orient: "top", offset: 10, columnPadding: 16, rowPadding: 4, symbolSize: 110 },
  text: { fontSize: LABEL_SIZE, color: INK.text },
};
