import { basename } from "node:path";
import { type Format, UnrelatedFile } from "../../parsers/format.js";
import { withoutHome } from "../../parsers/project.js";
import { Recorder } from "../../parsers/recorder.js";
import { fingerprint } from "../events/fingerprint.js";
import { KINDS } from "../events/kinds.js";
import type { Problem, SourceSummary } from "../events/reading.js";
import type { DeclaredMod } from "../events/vocabulary.js";
import { FileSource, SourceNotes } from "./file-source.js";
import { packRows } from "./packed-rows.js";
import { recognise } from "./recognise.js";
import type { Stamp } from "./stamp.js";

/** All that came of one file but its rows. */
export interface FileNotes {
  /** Null for a file that no format recognised. */
  summary: Omit<SourceSummary, "path" | "bytes"> | null;
  problems: Problem[];
  /** The files beside it that its parser asked for. */
  watched: [path: string, stamp: Stamp][];
}

export interface ParsedFile {
  notes: FileNotes;
  /** Its rows, as `packRows` gives them. */
  blocks: Uint8Array<ArrayBuffer>[];
  /** False when reading the same file again might give something else. */
  lasting: boolean;
}

export interface ParseOptions {
  formats: readonly Format[];
  mods: DeclaredMod[];
  texts?: Map<string, string>;
  onPosition?(position: number): void;
}

/** Reads one file with the format that recognises it. Whatever goes wrong becomes a problem of that file. */
export async function parseFile(path: string, { formats, mods, texts, onPosition }: ParseOptions): Promise<ParsedFile> {
  const notes = new SourceNotes();
  const source = new FileSource(path, notes, onPosition);
  const { format, problem } = source.read((stream) => recognise(stream, path, formats)) ?? {};
  if (problem) source.problem(problem, null);

  let summary: FileNotes["summary"] = null;
  let blocks: ParsedFile["blocks"] = [];
  if (format) {
    const out = new Recorder({ mods, texts, onProblem: source.problem });
    try {
      await format.parse(source, out);
      const label = labelRows(path, out);
      hideHomeInModels(out);
      const threads = out.rows.thread.map(({ key }) => key);
      blocks = packRows(out.rows);
      summary = { label, format: format.name, threads, unknownRecords: [...out.unknownRecords.values()] };
    } catch (error) {
      if (!(error instanceof UnrelatedFile)) notes.fail(path, error);
    }
  }
  const watched = [...notes.watched];
  const lasting = !notes.refused && watched.every(([, stamp]) => stamp !== null);
  return { notes: { summary, problems: notes.problems.all(), watched }, blocks, lasting };
}

/** A label comes from the content and the base name, so that it is the same wherever the file is kept. */
function labelRows(path: string, { rows }: Recorder): string {
  const label = `${basename(path)}#${fingerprint(`${rows.thread[0]?.key} ${rows.request[0]?.key}`).slice(0, 6)}`;
  for (const kind of KINDS) for (const row of rows[kind]) row.file ||= label;
  for (const request of rows.request) if (request.traceLine !== null) request.traceFile ??= label;
  return label;
}

/** A local server may name a model by the path of its file. */
function hideHomeInModels({ rows }: Recorder): void {
  for (const list of [rows.request, rows.inherited, rows.tally, rows.unlogged]) {
    for (const row of list) row.model &&= withoutHome(row.model);
  }
}
