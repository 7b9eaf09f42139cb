const QUIET_MS = 1000;
const REDRAW_MS = 100;
const BAR_WIDTH = 24;

interface Progress {
  update(bytesRead: number, bytesToRead: number): void;
  clear(): void;
}

/** A bar on stderr, shown only on a terminal and only once the work has taken a second. */
export function progressBar(): Progress {
  let nextDraw = performance.now() + QUIET_MS;
  let shown = false;
  return {
    update(bytesRead, bytesToRead) {
      if (!process.stderr.isTTY || performance.now() < nextDraw) return;
      nextDraw = performance.now() + REDRAW_MS;
      shown = true;
      const bar = "█".repeat(Math.round(BAR_WIDTH * Math.min(1, bytesRead / bytesToRead))).padEnd(BAR_WIDTH, "░");
      process.stderr.write(`\rReading ${bar} ${Math.round(bytesRead / 1e6)} of ${Math.round(bytesToRead / 1e6)} MB`);
    },
    clear() {
      if (!shown) return;
      process.stderr.cursorTo(0);
      process.stderr.clearLine(0);
    },
  };
}
