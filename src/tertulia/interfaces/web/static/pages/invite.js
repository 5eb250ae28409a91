// Where an invited person gives a name and comes in.

import { api, url } from "../api.js";
import { field, form, submitButton } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { recall, remember } from "../kit/memory.js";
import { personaMark } from "../kit/monogram.js";
import { listed, t } from "../kit/words.js";
import { navigate } from "../router.js";
import { doorway, title } from "./frame.js";

export async function invitePage(_, secret) {
  const path = url`/invites/${secret}`;
  const invite = await api.get(path);
  const enter = () => navigate(url`/rooms/${invite.room}`, { replace: true });
  if (invite.joined) return enter();

  async function join({ name }) {
    await api.post(path, { name });
    remember("name", name.trim());
    enter();
  }

  const name = h("input", {
    name: "name",
    value: invite.guest ?? recall("name"),
    readonly: Boolean(invite.guest),
    required: true,
    autocomplete: "given-name",
    "data-first": true,
  });
  return doorway(
    null,
    h(
      ".title",
      h("p.eyebrow", invite.host ? t("invited.by", invite) : t("invited")),
      title(/^room-\d+$/.test(invite.name) ? t("invited.room") : invite.name, t("invited.with", { names: listed(invite.personas) })),
      h(".faces", invite.personas.map(personaMark)),
    ),
    form(
      join,
      field(t("your_name"), name, t("invited.hint")),
      h(".buttons", submitButton(t("invited.join"))),
    ),
  );
}
