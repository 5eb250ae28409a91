// Starting a meeting, or giving one more turns. Either shows what it could cost first.

import { api, url } from "../api.js";
import { field } from "../kit/controls.js";
import { formDialog } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { dollars, t } from "../kit/words.js";
import { navigate } from "../router.js";

const USUAL_TURNS = 30;
const USUAL_EXTENSION = 10;

export function askToConvene(session) {
  const asked = session.items.findLast(({ role }) => role === "human");
  const topic = h("textarea", { rows: 3, required: true, autofocus: true, value: asked?.text });
  const turns = turnsField(session, USUAL_TURNS);
  async function submit() {
    const body = { topic: topic.value, turns: turns.value() };
    await session.uploaded();
    const room = await api.post(`${session.path}/meeting`, body);
    if (room.id !== session.room.id) navigate(url`/rooms/${room.id}`);
  }
  formDialog(
    { title: t("meeting.hold"), verb: t("meeting.start"), submit },
    field(t("meeting.topic"), topic, t(asked ? "meeting.copy" : "meeting.hint")),
    turns.element,
  );
}

export function askToExtend(session) {
  const turns = turnsField(session, USUAL_EXTENSION);
  const submit = () => resume(session, turns.value());
  formDialog({ title: t("meeting.extend"), verb: t("meeting.extend"), submit }, turns.element);
}

export function resume(session, turns) {
  return api.post(`${session.path}/meeting/sittings`, { turns });
}

function turnsField(session, usual) {
  const input = h("input", { type: "number", min: 1, required: true, value: usual, oninput });
  const outlook = h("p.hint", { role: "status" });

  async function oninput() {
    const wanted = input.value;
    const text = await api.get(`${session.path}/meeting/estimate?turns=${Number(wanted)}`).then(
      ({ calls, cost }) =>
        cost === null
          ? t("meeting.unpriced", { calls })
          : t("meeting.estimate", { calls, cost: dollars(cost) }),
      (error) => error.message,
    );
    if (input.value === wanted) outlook.textContent = text;
  }

  oninput();
  const element = h("div", field(t("meeting.turns"), input), outlook);
  return { element, value: () => Number(input.value) };
}
