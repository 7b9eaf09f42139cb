import stringWidth from "string-width";
import { type Block, type Cell, type Chart, type Document, proseOf, type Table } from "../document.js";
import { linesOf, oneLine, padded } from "../plain-text.js";
import { escapeMarkup, longestBacktickRun, markdownLine, markdownText } from "./markdown-text.js";
import { safeHref } from "./spans.js";

/** Linked pictures under `base`, fenced specs, or no charts. */
export type ChartStyle = { format: "svg" | "png"; base?: string } | { format: "vega-lite" | "none" };

/** Columns line up in the source as far as this, so that one long cell does not stretch every row. */
const WIDEST_PADDING = 40;

export function renderMarkdown({ title, opening, sections }: Document, charts: ChartStyle): string {
  const draw = (blocks: Block[]): string[] => blocks.map((block) => blockOf(block, charts)).filter(Boolean);
  const parts = [
    heading(1, title),
    ...draw(opening),
    ...sections.flatMap((section) => {
      const drawn = draw(section.blocks);
      return drawn.length ? [heading(2, section.title), ...drawn] : [];
    }),
  ];
  return `${parts.join("\n\n")}\n`;
}

function heading(level: number, text: string): string {
  return `${"#".repeat(level)} ${markdownText(text).replace(/(?<= )#+ *$/, "\\$&")}`;
}

function blockOf(block: Block, charts: ChartStyle): string {
  switch (block.type) {
    case "paragraph":
      return markdownLine(block.text);
    case "note":
      return markdownLine(block.text).replace(/^(?=.)/, "> ");
    case "warning":
      return `> **Warning:** ${markdownText(block.text)}`;
    case "heading":
      return heading(3, block.text);
    case "list":
      return block.items.map((item) => `- ${markdownLine(item)}`).join("\n");
    case "labelled":
      return block.items
        .map(({ labels, text }) => {
          const label = labels.filter((part) => part.trim() !== "").join(" · ");
          return `- ${markdownLine(label ? [{ strong: label }, " ", ...[text].flat()] : text)}`;
        })
        .join("\n");
    case "code":
      return fenced(linesOf(block.text).join("\n"), block.language);
    case "table":
      return tableOf(block);
    case "chart":
      return chartOf(block, charts);
  }
}

function fenced(text: string, language = ""): string {
  const fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}

function chartOf({ id, finding, spec }: Chart, style: ChartStyle): string {
  if (style.format === "svg" || style.format === "png") {
    const base = style.base ? style.base.replace(/\/*$/, "/") : "";
    return `![${escapeMarkup(oneLine(finding))}](${safeHref(`${base}charts/${id}.${style.format}`)})`;
  }
  return style.format === "none" ? "" : fenced(specText(spec), "vega-lite");
}

/** A line for each of the spec's properties: short enough for a post, and still easy to edit. */
export function specText(spec: Chart["spec"]): string {
  const lines = Object.entries(spec).map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  return `{\n${lines.join(",\n")}\n}`;
}

/** Parsers disagree on whether `\\|` ends a cell, so a word joiner parts a name's own backslash from its bar. */
function cellText(text: string): string {
  return text.replace(/\\(?=\|)/g, "\\\u2060").replaceAll("|", "\\|");
}

function tableOf({ columns, rows, total }: Table): string {
  const bold = (cell: Cell): Cell =>
    [proseOf(cell)].flat().map((span) => (typeof span === "string" ? { strong: span } : span));
  const lines = [columns.map(({ title }): Cell => title), ...rows, ...(total ? [total.map(bold)] : [])].map((row) =>
    columns.map((_, index) => cellText(markdownText(proseOf(row[index] ?? "")))),
  );
  const widths = columns.map((_, index) =>
    Math.min(
      WIDEST_PADDING,
      lines.reduce((width, line) => Math.max(width, stringWidth(line[index] ?? "")), 3),
    ),
  );
  const isRight = (index: number): boolean => columns[index]?.align === "right";
  const aligned = (text: string, index: number): string =>
    padded(text, (widths[index] ?? 0) - stringWidth(text), isRight(index) ? "right" : "left");
  const rule = widths.map((width, index) => `${"-".repeat(width - 1)}${isRight(index) ? ":" : "-"}`);
  return lines
    .toSpliced(1, 0, rule)
    .map((line) => `| ${line.map(aligned).join(" | ")} |`)
    .join("\n");
}
