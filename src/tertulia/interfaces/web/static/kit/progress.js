// Slow work: a bar when its size is known, and otherwise a sentence.

import { h } from "./dom.js";
import { translated } from "./server-words.js";
import { bytes, t } from "./words.js";

export function progressView({ label: given, done, total }) {
  const label = translated(given);
  if (!total) return h(".progress", h(".row", h("span.spinner"), label));
  const share = t("progress", { done: bytes(done), total: bytes(total) });
  return h(
    ".progress",
    h(".heading", h("span.clipped", label), h("span.amount", share)),
    h("progress", { max: total, value: done, "aria-label": label }),
  );
}
