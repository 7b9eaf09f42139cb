export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;

/**
 * Whether an id can serve alone as a key across files. Gateways and local servers give short ones, such as `msg_1`, and
 * some providers number each reply's calls, as in `functions.Read:0`.
 */
export function isUniqueId(id: string | null | undefined): boolean {
  return !!id && id.length >= 20 && !id.startsWith("functions.");
}
