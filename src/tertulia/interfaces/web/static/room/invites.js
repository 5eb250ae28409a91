// The owner's links into this room.

import { api, url } from "../api.js";
import { button, checkbox, iconButton } from "../kit/controls.js";
import { openDialog } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { copy, reporting } from "../kit/notices.js";
import { listed, t } from "../kit/words.js";
import { askForName } from "./settings.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export async function openInvites(session) {
  const path = `${session.path}/invites`;
  const list = h("ul.stack");
  const draw = async () => fill(list, (await api.get(path)).map(row));

  function row(invite) {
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
      linkRow(invite),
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
      session.room.settings.brief && briefChoice(session),
      LOOPBACK.test(location.hostname) && h("p.callout", t("invite.loopback")),
      list,
      h(".buttons", creator),
    ),
  );
}

export async function showOwnLink(session, person) {
  const link = await api.post(session.path + url`/people/${person.id}/link`);
  openDialog(t("own_link.for", person), () =>
    h(".stack", h("p", t("own_link.text", person)), linkRow(link)),
  );
}

function linkRow({ path }) {
  const link = location.origin + path;
  return h(
    ".row",
    h("input", {
      value: link,
      readonly: true,
      "aria-label": t("invite.link"),
      onfocus: ({ target }) => target.select(),
    }),
    iconButton("copy", t("invite.copy"), () => copy(link)),
  );
}

function briefChoice(session) {
  const { brief, shares_brief: isShared } = session.room.settings;
  const choice = checkbox(t("brief.share"), isShared);
  const change = () => session.change({ shares_brief: choice.control.checked });
  choice.addEventListener("change", reporting(change));
  return h(".callout.stack", h("p.clipped", h("strong", t("brief")), " ", brief), choice, h("p.hint", t("brief.share.hint")));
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
