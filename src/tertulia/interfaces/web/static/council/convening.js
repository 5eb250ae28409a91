// Calling a council. What it could cost is shown first.

import { api } from "../api.js";
import { checkbox, field } from "../kit/controls.js";
import { formDialog } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { dollars, t } from "../kit/words.js";
import { modelInput } from "../room/models.js";
import { navigate } from "../router.js";

const USUAL_FOUNDERS = 5;
const USUAL_CRITERIA = "feasibility, impact, risk";

export function askCouncil(session) {
  const { personas } = session.room;
  const path = `${session.path}/councils`;
  const question = h("textarea", { rows: 3, required: true, autofocus: true });
  const usual = personas.filter(({ presence }) => presence === "active").slice(0, USUAL_FOUNDERS);
  const seats = personas.map((persona) => ({
    name: persona.name,
    sits: checkbox(persona.name, usual.includes(persona)),
    model: modelInput(persona, session),
  }));
  const criteria = h("input", { value: USUAL_CRITERIA, required: true, autocomplete: "off" });
  const implement = checkbox(t("council.implement"), false);
  const outlook = h("p.hint", { role: "status" });

  function terms() {
    const sitting = seats.filter(({ sits }) => sits.control.checked);
    return {
      question: question.value,
      founders: sitting.map(({ name }) => name),
      models: Object.fromEntries(sitting.map(({ name, model }) => [name, model.value])),
      criteria: criteria.value,
      implement: implement.control.checked,
    };
  }

  let latest = 0;
  async function estimate() {
    const asked = ++latest;
    const text = await api.post(`${path}/estimate`, terms()).then(
      ({ calls, cost }) => {
        if (!calls) return t("council.already");
        if (cost === null) return t("council.unpriced", { calls });
        return t("council.estimate", { calls, cost: dollars(cost) });
      },
      (error) => error.message,
    );
    if (asked === latest) outlook.textContent = text;
  }

  async function submit() {
    await session.uploaded();
    const { number } = await api.post(path, terms());
    navigate(`${session.path}/councils/${number}`);
  }

  const rows = seats.map(({ sits, model }) => h(".council-seat", sits, model));
  const rule = field(t("council.criteria"), criteria, t("council.criteria.hint"));
  const dialog = formDialog(
    { title: t("council.ask"), verb: t("council.call"), submit },
    field(t("council.question"), question, t("council.hint")),
    h("details", h("summary", t("council.terms")), h(".stack", h("div", rows), rule)),
    implement,
    outlook,
  );
  dialog.addEventListener("change", estimate);
  estimate();
}

/** Finishes a council, with the chance to correct its founders' models first. */
export function askForModels(session, { number, founders }) {
  const seats = session.room.personas
    .filter(({ id }) => founders.includes(id))
    .map((persona) => [persona.name, modelInput(persona, session)]);
  const submit = () =>
    api.post(`${session.path}/councils/${number}/sittings`, {
      models: Object.fromEntries(seats.map(([name, input]) => [name, input.value])),
    });
  formDialog(
    { title: t("council.models"), verb: t("council.resume"), submit },
    h("div", seats.map(([name, input]) => h(".council-seat", h("span", name), input))),
    h("p.hint", t("own_model.hint")),
  );
}

export function askForFacts(session, { number }) {
  const facts = h("textarea", { rows: 4, required: true, autofocus: true });
  async function submit() {
    const path = `${session.path}/councils`;
    const next = await api.post(`${path}/${number}/rounds`, { facts: facts.value });
    navigate(`${path}/${next.number}`);
  }
  formDialog(
    { title: t("council.reopen"), verb: t("council.call"), submit },
    field(t("council.facts"), facts, t("council.facts.hint")),
  );
}
