import { win32 } from "node:path";
import { fingerprint } from "../src/events/fingerprint.js";

const HOME_PREFIX = /^(\/root|\/(home|Users)\/[^/]+|(\/mnt\/[a-z]|[a-z]:)[\\/]Users[\\/][^\\/]+)(?=[\\/]|$)/i;

export function withoutHome(text: string): string {
  return text.replace(HOME_PREFIX, "~");
}

/** The last part of a POSIX or Windows path. */
export function baseName(path: string): string {
  return win32.basename(path);
}

/** A user's own heading may hold a path, which is cut down to its last part. */
export function withoutPaths(heading: string): string {
  return heading.replace(/(?<![\w.])(?:[a-z]:)?[\\/]\S+/gi, (path) => projectOf(path).project ?? "");
}

/** What events keep of a working directory. A home folder is named after its owner, so it becomes `~`. */
export function projectOf(directory: string | undefined): { project: string | null; directoryHash: string | null } {
  if (!directory) return { project: null, directoryHash: null };
  return {
    project: baseName(withoutHome(directory)) || "/",
    directoryHash: fingerprint(directory),
  };
}
