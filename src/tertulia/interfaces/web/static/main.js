// Starts the app, and shows the page that the address names.

import { api } from "./api.js";
import { councilPage } from "./council/page.js";
import { guardButtons } from "./kit/controls.js";
import { fill, h } from "./kit/dom.js";
import { guardForms } from "./kit/keys.js";
import { locale, t } from "./kit/words.js";
import { labPage } from "./measure/lab.js";
import { measurePage } from "./measure/overview.js";
import { pairsPage } from "./measure/pairs.js";
import { reviewPage } from "./measure/review.js";
import { castEditorPage } from "./pages/cast-editor.js";
import { castsPage } from "./pages/casts.js";
import { troublePage } from "./pages/frame.js";
import { invitePage } from "./pages/invite.js";
import { settingsPage } from "./pages/settings.js";
import { startPage } from "./pages/start.js";
import { welcomePage } from "./pages/welcome.js";
import { roomPage } from "./room/page.js";
import { startRouter } from "./router.js";
import { Sidebar } from "./sidebar.js";

// A page takes `{ signal, sidebar }` and the parts of its path, and gives its content. The signal
// fires when the page is left. Only the owner has a sidebar.
const ROUTES = [
  [/^\/$/, startPage],
  [/^\/welcome$/, welcomePage],
  [/^\/settings$/, settingsPage],
  [/^\/lab$/, labPage],
  [/^\/measure$/, measurePage],
  [/^\/measure\/pairs$/, pairsPage],
  [/^\/rooms\/([^/]+)\/review$/, reviewPage],
  [/^\/casts$/, castsPage],
  [/^\/casts\/([^/]+)$/, castEditorPage],
  [/^\/rooms\/([^/]+)$/, roomPage],
  [/^\/rooms\/([^/]+)\/councils\/(\d+)$/, councilPage],
  [/^\/invite\/([^/]+)$/, invitePage],
];

const main = h("main", { id: "main", tabindex: -1 });
let sidebar = null;
let visit = null;

async function build(path, signal) {
  const [pattern, page] = ROUTES.find(([candidate]) => candidate.test(path)) ?? [];
  if (!page) throw new Error(t("error.no_page"));
  if (page !== invitePage && !sidebar) await seatOwner();
  return page({ signal, sidebar }, ...path.match(pattern).slice(1).map(decodeURIComponent));
}

async function seatOwner() {
  const { role } = await api.get("/me");
  if (role !== "owner" || sidebar) return;
  sidebar = new Sidebar(main);
  main.before(sidebar.element);
}

async function show(path) {
  const isFirst = !visit;
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  main.inert = true;
  const content = await build(path, signal).catch((error) => troublePage(error.message, sidebar));
  if (signal.aborted) return;
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  fill(main, content).inert = false;
  document.title = `${main.querySelector("h1").textContent} · Tertulia`;
  sidebar?.refresh();
  // On a phone, focusing a field would raise the keyboard over the page.
  const field = matchMedia("(hover: hover)").matches && main.querySelector("[data-first]");
  if (field) field.focus();
  else if (!isFirst) main.focus();
}

document.documentElement.lang = locale;
document.getElementById("app").append(main);
guardForms();
guardButtons();
startRouter(show);
