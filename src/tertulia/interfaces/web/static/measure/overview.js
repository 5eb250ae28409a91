// Reviews of files, comparisons, experiments and trends.

import { api, url } from "../api.js";
import { button, chooseFiles, problem } from "../kit/controls.js";
import { fill, h } from "../kit/dom.js";
import { progressView } from "../kit/progress.js";
import { setProse } from "../kit/prose.js";
import { sheetView } from "../kit/sheets.js";
import { t } from "../kit/words.js";
import { page, title } from "../pages/frame.js";

export async function measurePage({ sidebar }) {
  const { comparisons, experiments, trends, waiting } = await api.get("/measures");
  const section = (name, ...content) => h(".stack", h("h2.eyebrow", t(`measure.${name}`)), content);
  const judge = ({ title: name }) =>
    h("p", h("a.button.plain.small", { href: url`/measure/pairs?of=${name}` }, t("pairs.judge")));
  // The figures would tell a judge which side is which.
  const comparison = (sheet) =>
    waiting[sheet.title]
      ? sheetView(
          { ...sheet, rows: [], notes: [] },
          judge(sheet),
          h("details", h("summary", t("pairs.reveal")), sheetView(sheet)),
        )
      : sheetView(sheet);
  const command = (text) => h("p.hint", t("measure.none"), " ", h("code", text));
  return page(
    sidebar,
    title(t("measure"), t("measure.lede")),
    section("file", fileReview()),
    section(
      "comparisons",
      comparisons.map(comparison),
      !comparisons.length && command("tertulia ab ROOM --a producer=off --b producer=local"),
    ),
    section(
      "experiments",
      experiments.map((sheet) => sheetView(sheet)),
      !experiments.length && command("tertulia experiment start NAME --b writer=ensemble"),
    ),
    section("trends", trends.map((sheet) => sheetView(sheet))),
  );
}

function fileReview() {
  const result = h(".stack", { "aria-live": "polite" });
  async function review(file) {
    fill(result, progressView({ label: t("attach.reading", file) }));
    try {
      const { name, html } = await api.post(url`/reviews?name=${file.name}`, file);
      fill(result, h("p.lede", name), setProse(h("div"), html));
    } catch (error) {
      fill(result, problem(error.message));
    }
  }
  const choose = () => chooseFiles(([file]) => review(file));
  return [
    h("p.hint", t("measure.file.hint")),
    h(".buttons", button(t("measure.choose"), choose, { glyph: "attach" })),
    result,
  ];
}
