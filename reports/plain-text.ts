/** Control characters, halves of surrogate pairs, non-characters, and the marks that reverse the text after them. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Text that is safe on one line of any medium, whatever a log put in it. */
export function oneLine(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]+/g, " ").replace(UNPRINTABLE, "\ufffd");
}

export function linesOf(text: string): string[] {
  return text.split(/\r?\n/).map((line) => oneLine(line.replaceAll("\t", "  ")));
}

/** Cuts the middle out of a long name, since names often differ only at one end. */
export function shortened(text: string, limit: number, widthOf: (text: string) => number): string {
  if (widthOf(text) <= limit) return text;
  const letters = [...text];
  for (let kept = Math.min(letters.length - 1, Math.ceil(limit)); kept > 0; kept--) {
    const tail = Math.floor(kept / 3);
    const short = `${letters.slice(0, kept - tail).join("")}…${letters.slice(letters.length - tail).join("")}`;
    if (widthOf(short) <= limit) return short;
  }
  return "…";
}

/** One argument of a command, quoted if a POSIX shell would split or expand it. */
export function shellWord(word: string): string {
  return /^[\w./:@=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function padded(text: string, space: number, align: "left" | "right"): string {
  const gap = " ".repeat(Math.max(0, space));
  return align === "right" ? gap + text : text + gap;
}
