import { type Chart, chartsOf, type Document } from "../document.js";
import { renderHtml } from "./html.js";
import { type ChartStyle, renderMarkdown, specText } from "./markdown.js";
import type { Drawing } from "./svg.js";

/** A report folder's files, by relative path. Vega is loaded only if there is a chart to draw. */
export async function reportFiles(document: Document, style: ChartStyle): Promise<Record<string, string | Uint8Array>> {
  const files: Record<string, string | Uint8Array> = { "report.md": renderMarkdown(document, style) };
  const drawings = new Map<Chart, Drawing>();
  for (const chart of chartsOf(document)) {
    const drawing = await (await import("./svg.js")).drawChart(chart);
    drawings.set(chart, drawing);
    files[`charts/${chart.id}.svg`] = `${drawing.svg}\n`;
    files[`charts/${chart.id}.vl.json`] = `${specText(chart.spec)}\n`;
    if (style.format === "png") files[`charts/${chart.id}.png`] = (await import("./png.js")).renderPng(drawing.svg);
  }
  return { ...files, "report.html": renderHtml(document, drawings) };
}
