// For the owner: why a turn was staged as it was, and what the room did not see.

import { api } from "../api.js";
import { button, problem } from "../kit/controls.js";
import { fill, h } from "../kit/dom.js";
import { personaMark } from "../kit/monogram.js";
import { t } from "../kit/words.js";
import { spent } from "./cost.js";

export function backstageView(session) {
  const element = h(".view.stack.backstage", { hidden: true });
  let turn = null;
  let asked = 0;

  async function show(subject = null) {
    turn = subject;
    const mine = ++asked;
    const content = await api
      .get(`${session.path}/backstage${turn === null ? "" : `?turn=${turn}`}`)
      .then(describe, (error) => problem(error.message));
    if (mine !== asked) return;
    const latest = button(t("backstage.latest"), () => show(), { kind: "plain.small" });
    fill(
      element,
      turn !== null && h(".callout.row", h("span.grow", t("backstage.chosen")), latest),
      content,
    );
  }

  function describe(backstage) {
    const commitments = backstage.commitments.map(({ name, question, view }) =>
      quoted(name, question, view),
    );
    return [
      h("p.hint", t("backstage.private")),
      backstage.turn ? describeTurn(backstage.turn, session) : h("p.lede", t("backstage.none")),
      section(t("backstage.commitments"), commitments),
      section(t("backstage.sent"), backstage.sent.map(prompt)),
      section(t("backstage.cost"), [
        facts([
          backstage.turn && [t("backstage.turn"), usage(backstage.turn.usage)],
          [t("backstage.room"), usage(session.room.spending)],
        ]),
      ]),
    ];
  }

  session.watch((arrived) => {
    const hasEnded = arrived.some(({ kind }) => kind === "outcome");
    if (hasEnded && !element.hidden && turn === null) show();
  });
  return { element, show };
}

function describeTurn({ staging, producer, confer, notes, withheld, tools }, session) {
  const uses = tools.map((use) => quoted(use.name, use.tool, `${use.input} → ${use.result}`));
  const tries = withheld.map(({ name, cause, text }) => quoted(name, t(`withheld.${cause}`), text));
  return [
    section(t("backstage.why"), [
      h("p.reason", staging.why),
      staging.slots.length > 0 &&
        h(
          "ol.slots",
          staging.slots.map((slot) => slotRow(slot, session)),
        ),
      facts([
        [t("backstage.mode"), t(`mode.${staging.mode}`)],
        [t("backstage.closure"), t(`closure.${staging.closure}`)],
        [t("producer"), producer],
      ]),
    ]),
    section(t("backstage.confer"), [
      ...(confer ? [h("p.verbatim", confer)] : []),
      ...notes.map(({ name, text }) => quoted(name, "", text)),
    ]),
    section(t("backstage.tools"), uses),
    section(t("backstage.withheld"), tries),
  ];
}

function slotRow({ persona, role, sentences: [floor, ceiling], words, punch, stress }, session) {
  const seat = session.room.personas.findIndex(({ name }) => name === persona);
  const length = floor === ceiling ? "slot.exactly" : "slot.range";
  const notes = [
    t(`role.${role}`),
    ceiling === null && t("slot.unbounded"),
    ceiling && (words ? t("slot.words", { words }) : t(length, { floor, count: ceiling })),
    punch && t("slot.punch"),
    stress && t("slot.stress"),
  ];
  return h(
    "li.row",
    personaMark(persona, seat),
    h("strong", persona),
    h("span.hint", notes.filter(Boolean).join(" · ")),
  );
}

function section(heading, content) {
  return content.length > 0 && h("section.stack", h("h2.eyebrow", heading), content);
}

function facts(pairs) {
  const rows = pairs.filter(Boolean).map(([term, value]) => [h("dt", term), h("dd", value)]);
  return h("dl.facts", rows);
}

function quoted(name, about, text) {
  return h("div", h("p", h("strong", name), " ", h("span.hint", about)), h("p.verbatim", text));
}

function prompt({ name, system, user }) {
  return h("details", h("summary", name), h("pre.verbatim", system), h("pre.verbatim", user));
}

function usage(spending) {
  const { calls: count, input_tokens: input, output_tokens: output } = spending;
  return `${spent(spending)} · ${t("backstage.usage", { count, input, output })}`;
}
