// An empty room: who is at the table, and some questions to begin with.

import { askCouncil } from "../council/convening.js";
import { button } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { personaMark } from "../kit/monogram.js";
import { listed, t } from "../kit/words.js";
import { askToConvene } from "../meeting/convening.js";
import { smallModelNote } from "../pages/model-chooser.js";

const FACES_SHOWN = 8;

export function opening({ session, composer }) {
  const { personas, examples, settings } = session.room;
  const names = personas.slice(0, FACES_SHOWN).map(({ name }) => name);
  const others = personas.length - names.length;
  const company = listed(others ? [...names, t("opening.others", { count: others })] : names);
  const questions = examples.map((text) =>
    button(text, () => composer.send(text), { kind: "example" }),
  );
  return h(
    ".opening.stack",
    h(".faces", names.map(personaMark)),
    h(
      ".title",
      h("h2", t("opening")),
      h("p.lede", t("opening.company", { names: company, count: personas.length })),
    ),
    h(".examples", questions),
    session.isOwner &&
      personas.length > 1 &&
      h(
        ".buttons",
        button(t("meeting.instead"), () => askToConvene(session), {
          kind: "quiet",
          glyph: "debate",
        }),
        personas.length > 2 &&
          button(t("council.instead"), () => askCouncil(session), { kind: "quiet" }),
      ),
    settings?.small && smallModelNote(),
  );
}
