// Passing news: a toast for the eye, and an announcement for a screen reader.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { translated } from "./server-words.js";
import { t } from "./words.js";

const TOAST_MS = 3500;
const ANNOUNCEMENTS_KEPT = 6;

/** Whole bubbles and changes of state come here, never streaming text. */
export function announce(text) {
  const region = document.getElementById("announcer");
  region.append(h("p", text));
  if (region.children.length > ANNOUNCEMENTS_KEPT) region.firstElementChild.remove();
}

/** An error stays until it is dismissed or replaced. */
export function toast(text, { error = false } = {}) {
  document.querySelector(".toast")?.remove();
  const dismiss = () => note.remove();
  const note = h(
    ".toast",
    { popover: "manual", role: error ? "alert" : "status", "data-error": error },
    icon(error ? "alert" : "check"),
    h("span", text),
    error && h("button.bare", { "aria-label": t("dismiss"), onclick: dismiss }, icon("close")),
  );
  // Everything outside an open dialog is inert.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(note);
  note.showPopover();
  if (!error) setTimeout(dismiss, TOAST_MS);
}

/** All in one toast, as each would replace the last. */
export function showNotices({ notices }) {
  if (notices.length) toast(translated(notices.join(" ")), { error: true });
}

/** Wraps an action so that its failure is shown. */
export function reporting(action) {
  return async (...values) => {
    try {
      return await action(...values);
    } catch (error) {
      toast(error.message, { error: true });
    }
  };
}

export async function copy(text) {
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else copyOnPlainHttp(text);
  toast(t("copied"));
}

function copyOnPlainHttp(text) {
  const focused = document.activeElement;
  const holder = h("textarea.unseen", { value: text });
  (focused.closest("dialog") ?? document.body).append(holder);
  holder.select();
  const done = document.execCommand("copy");
  holder.remove();
  focused.focus();
  if (!done) throw new Error(t("copy.refused"));
}
