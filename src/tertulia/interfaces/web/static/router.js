// Moves between pages with no reload.

import { t } from "./kit/words.js";

let show;
let shownPath;
let hasUnsavedWork = () => false;

export function startRouter(showPage) {
  show = showPage;
  addEventListener("popstate", () => {
    if (location.pathname === shownPath) return;
    if (mayLeave()) arrive();
    else history.pushState(null, "", shownPath);
  });
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedWork()) event.preventDefault();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='/']:not([target])");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(link.getAttribute("href"));
  });
  arrive();
}

export function navigate(path, { replace = path === location.pathname } = {}) {
  if (!mayLeave()) return;
  history[replace ? "replaceState" : "pushState"](null, "", path);
  arrive();
}

/** Until the page is left, asks before leaving it whenever `isUnsaved` says so. */
export function guardUnsaved(isUnsaved) {
  hasUnsavedWork = isUnsaved;
}

function mayLeave() {
  return !hasUnsavedWork() || confirm(t("unsaved"));
}

function arrive() {
  hasUnsavedWork = () => false;
  shownPath = location.pathname;
  show(shownPath);
}
