// The owner's list of rooms, and the way to the other pages.

import { api, url } from "./api.js";
import { button, iconButton, problem } from "./kit/controls.js";
import { fill, h, refill, whenChanged } from "./kit/dom.js";
import { Drawer } from "./kit/drawer.js";
import { icon } from "./kit/icons.js";
import { menuButton } from "./kit/menu.js";
import { moment, t } from "./kit/words.js";
import { chooseImport, roomActions } from "./room/actions.js";

const SEARCH_DELAY_MS = 200;

export class Sidebar {
  #search = h("input", {
    type: "search",
    placeholder: t("rooms.search"),
    "aria-label": t("rooms.search"),
    oninput: () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.refresh(), SEARCH_DELAY_MS);
    },
  });
  #list = h(".room-list");
  #links = h(
    ".links",
    h("a.button", { href: "/casts" }, icon("cast"), t("casts")),
    h("a.button", { href: "/measure" }, icon("eye"), t("measure")),
    h("a.button", { href: "/lab" }, icon("flask"), t("lab")),
    h("a.button", { href: "/settings" }, icon("settings"), t("settings")),
  );
  #drawer;
  #timer;
  #asked = 0;

  constructor(main) {
    const panel = h(
      "nav.sidebar",
      { "aria-label": t("rooms") },
      button(t("skip"), () => (main.querySelector("[data-first]") ?? main).focus(), {
        kind: "skip",
      }),
      h(
        ".heading",
        h("a.brand", { href: "/" }, h("img", { src: "/static/mark.svg", alt: "" }), "Tertulia"),
        iconButton("close", t("close"), () => this.#drawer.close(), { "data-narrow": true }),
      ),
      h(
        ".row",
        h("a.button.plain.grow", { href: "/" }, icon("plus"), t("rooms.new")),
        button(t("import"), chooseImport, { kind: "quiet", title: t("import.hint") }),
      ),
      h(".search", icon("search"), this.#search),
      this.#list,
      this.#links,
    );
    const options = { label: t("rooms"), side: "left", minWidth: "56rem", docked: true };
    this.#drawer = new Drawer(panel, options);
    this.element = this.#drawer.element;
    addEventListener("focus", () => this.refresh());
  }

  opener() {
    return iconButton("menu", t("rooms"), () => this.#drawer.open(), { "data-narrow": true });
  }

  async refresh() {
    const asked = ++this.#asked;
    const query = this.#search.value.trim();
    for (const link of this.#links.children) {
      link.ariaCurrent = location.pathname.startsWith(link.pathname) ? "page" : null;
    }
    try {
      const rooms = await api.get(url`/rooms?q=${query}`);
      if (asked === this.#asked) this.#draw(rooms, query, location.pathname);
    } catch (error) {
      // A list that is a little old is more use than an error.
      if (query || !this.#list.firstChild) this.#draw([], query, null, error.message);
    }
  }

  #draw = whenChanged((rooms, query, path, failure) => {
    const rows = rooms.map((room) => this.#row(room, path));
    if (failure) fill(this.#list, problem(failure));
    else if (rows.length) refill(this.#list, h("ul.rooms", rows));
    else fill(this.#list, h("p.hint", t(query ? "rooms.no_match" : "rooms.none")));
  });

  #row(room, path) {
    const href = url`/rooms/${room.id}`;
    const size = t("rooms.messages", { count: room.messages });
    return h(
      "li",
      h(
        "a",
        { href, "aria-current": href === path ? "page" : null, "data-key": href },
        h("span.clipped", { dir: "auto" }, room.name),
        h("span.hint.clipped", `${moment(room.updated)} · ${size}`),
      ),
      menuButton(t("more_for", room), () => roomActions(room, this), { "data-key": room.id }),
    );
  }
}
