// Every cast, and the ways to begin a new one.

import { api, finished, url } from "../api.js";
import { button, checkbox, chooseFiles, field, problem } from "../kit/controls.js";
import { formDialog } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { showNotices } from "../kit/notices.js";
import { progressView } from "../kit/progress.js";
import { translated } from "../kit/server-words.js";
import { t } from "../kit/words.js";
import { navigate } from "../router.js";
import { castSummary } from "./cast-card.js";
import { blankCast, castEditor } from "./cast-editor.js";
import { page, title } from "./frame.js";

export async function castsPage({ sidebar }) {
  const casts = await api.get("/casts");
  const own = casts.filter((cast) => !cast.built_in);
  const builtIn = casts.filter((cast) => cast.built_in);

  const trouble = h("div", { "aria-live": "polite" });

  async function importCards(files) {
    let cast;
    const notices = [];
    const failures = [];
    for (const file of files) {
      const into = cast ? url`&cast=${cast}` : "";
      try {
        const imported = await api.post(url`/cards?name=${file.name}` + into, file);
        cast = imported.cast;
        notices.push(...imported.notes);
      } catch (error) {
        failures.push(error.message);
      }
    }
    if (!cast) return fill(trouble, failures.map(problem));
    const count = files.length - failures.length;
    const tally = failures.length ? [t("casts.imported", { count, total: files.length })] : [];
    showNotices({ notices: [...tally, ...failures, ...notices] });
    navigate(url`/casts/${cast}`);
  }

  function begin(cast, notices = []) {
    const editor = castEditor(sidebar, cast);
    editor.querySelector("form").before(...notices.map(translated).map(problem));
    content.replaceWith(editor);
    editor.querySelector("input").focus();
  }

  const content = page(
    sidebar,
    title(t("casts"), t("casts.lede")),
    h(
      ".buttons",
      button(t("casts.new"), () => begin(blankCast()), { kind: "primary", glyph: "plus" }),
      button(t("casts.draft"), () => askForDraft(begin), { glyph: "edit" }),
      button(t("casts.import"), () => chooseFiles(importCards, { multiple: true }), { glyph: "attach" }),
    ),
    trouble,
    own.length > 0 && shelf(t("casts.own"), own),
    shelf(t("casts.built_in"), builtIn),
  );
  return content;
}

function shelf(heading, casts) {
  const card = (cast) => h("a.card.cast", { href: url`/casts/${cast.name}` }, castSummary(cast));
  return h("section.stack", h("h2.eyebrow", heading), h(".casts", casts.map(card)));
}

function askForDraft(begin) {
  const closed = new AbortController();
  const bar = h("div");

  async function submit({ description, size, fiction }) {
    const wish = { description, size: Number(size), fiction: Boolean(fiction) };
    const job = await api.post("/cast-drafts", wish);
    const done = await finished(job, closed.signal, (progress) =>
      fill(bar, progressView(progress ?? { label: t("casts.drafting") })),
    ).finally(() => fill(bar));
    if (done) begin(done.cast, done.notices);
    else await api.delete(url`/jobs/${job.id}`);
  }

  const description = h("textarea", {
    name: "description",
    rows: 3,
    required: true,
    autofocus: true,
    placeholder: t("casts.draft.example"),
  });
  formDialog(
    { title: t("casts.draft"), verb: t("casts.draft.verb"), submit },
    field(t("casts.draft.description"), description),
    field(t("casts.draft.size"), h("input", { name: "size", type: "number", min: 1, value: 4 })),
    checkbox(t("cast.fiction"), false, "fiction"),
    bar,
  ).addEventListener("close", () => closed.abort());
}
