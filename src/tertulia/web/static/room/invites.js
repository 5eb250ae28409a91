// The owner's links into this room.

import { api, url } from "../api.js";
import { button, iconButton } from "../kit/controls.js";
import { openDialog } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { copy } from "../kit/notices.js";
import { listed, t } from "../kit/words.js";
import { askForName } from "./settings.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export async function openInvites(session) {
  const path = `${session.path}/invites`;
  const list = h("ul.stack");
  const draw = async () => fill(list, (await api.get(path)).map(row));

  function row(invite) {
    const link = location.origin + invite.path;
    const revoke = async () => {
      await api.delete(path + url`/${invite.id}`);
      await draw();
      creator.focus();
    };
    const guests = invite.guests.length
      ? t("invite.used", { names: listed(invite.guests) })
      : t("invite.unused");
    return h(
      "li",
      h(
        ".row",
        h("input", {
          value: link,
          readonly: true,
          "aria-label": t("invite.link"),
          onfocus: ({ target }) => target.select(),
        }),
        iconButton("copy", t("invite.copy"), () => copy(link)),
      ),
      h(".heading", h("span.hint", guests), button(t("invite.revoke"), revoke, { kind: "quiet" })),
    );
  }

  const create = async () => {
    const made = row(await api.post(path));
    list.appendChild(made).querySelector("input").focus();
  };
  const creator = button(t("invite.create"), create, { kind: "primary", autofocus: true });
  await draw();
  openDialog(t("invite.title"), (close) =>
    h(
      ".stack",
      h("p", t("invite.text")),
      yourName(session, close),
      LOOPBACK.test(location.hostname) && h("p.callout", t("invite.loopback")),
      list,
      h(".buttons", creator),
    ),
  );
}

function yourName(session, closeInvites) {
  const change = () => {
    closeInvites();
    askForName(session);
  };
  return h(
    ".heading",
    h("span.hint", t("invite.you", session.room.you)),
    button(t("your_name.change"), change, { kind: "plain.small" }),
  );
}
