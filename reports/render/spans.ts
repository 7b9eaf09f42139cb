import type { Prose } from "../document.js";
import { oneLine } from "../plain-text.js";

/** A piece of prose in one style, with nothing unprintable left in it. */
export interface Span {
  style: "plain" | "strong" | "code" | "link";
  text: string;
  href?: string;
}

export function spansOf(prose: Prose): Span[] {
  const spans: Span[] = [];
  for (const inline of [prose].flat()) {
    const last = spans.at(-1);
    if (typeof inline === "string") {
      if (last?.style === "plain") last.text += oneLine(inline);
      else spans.push({ style: "plain", text: oneLine(inline) });
    } else if ("strong" in inline) spans.push({ style: "strong", text: oneLine(inline.strong) });
    else if ("code" in inline) spans.push({ style: "code", text: oneLine(inline.code) });
    else spans.push({ style: "link", text: oneLine(inline.link), href: safeHref(inline.href) });
  }
  return spans.filter(({ text }) => text !== "");
}

/** A web address or a relative path, with nothing in it that could end an attribute or a Markdown link. */
export function safeHref(href: string): string {
  const encoded = oneLine(href).replace(/[\s"'<>()\\|`]/g, (sign) =>
    sign < "\x7f" ? `%${sign.charCodeAt(0).toString(16).toUpperCase()}` : encodeURIComponent(sign),
  );
  return /^(?!https?:)[^/?#]*:/i.test(encoded) ? `./${encoded}` : encoded;
}

export function plainText(prose: Prose): string {
  return spansOf(prose)
    .map(({ text }) => text)
    .join("");
}
