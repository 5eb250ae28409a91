// What a room's personas may reach: the web, and the owner's MCP servers.

import { api } from "../api.js";
import { button, checkbox, field, select } from "../kit/controls.js";
import { formDialog } from "../kit/dialogs.js";
import { fill, h, refill } from "../kit/dom.js";
import { listed, t } from "../kit/words.js";

const SERVICES = { searxng: "SearXNG", brave: "Brave", tavily: "Tavily" };

export function webSettings({ settings }, tools) {
  const service = h(".row.search-service");
  const reload = async () => draw(await api.get("/tools"));
  const forget = () => api.delete("/tools/search").then(reload);
  function draw({ search, search_title: title }) {
    const look = { kind: "plain.small" };
    refill(
      service,
      h("span.grow.hint", search ? t("search.through", { title }) : t("search.none")),
      button(t("search.choose"), () => askForSearch(search, reload), { ...look, "data-key": "set" }),
      search && button(t("settings.forget"), forget, look),
    );
  }
  draw(tools);
  return h(".field", checkbox(t("web"), settings.web, "web"), h("p.hint", t("web.hint")), service);
}

function askForSearch(current, onsaved) {
  const which = select(Object.entries(SERVICES), current ?? "searxng", {
    name: "service",
    onchange: adapt,
  });
  const value = h("div");
  // A new field each time, as a key that was typed for one service must not go to another.
  function adapt() {
    const input = (attributes) => h("input", { required: true, autocomplete: "off", ...attributes });
    const address = input({ name: "url", type: "url", placeholder: "http://localhost:8080" });
    fill(
      value,
      which.value === "searxng"
        ? field(t("attach.address"), address)
        : field(t("model.key"), input({ name: "key", type: "password" }), t("model.key.hint")),
    );
  }
  adapt();
  const submit = (choice) => api.put("/tools/search", choice).then(onsaved);
  formDialog(
    { title: t("search.service"), verb: t("save"), submit },
    field(t("model.provider"), which, t("search.hint")),
    value,
  );
}

/** `grants` gives what is ticked, or null if nothing has been changed. */
export function serverSettings(room, { servers }) {
  const rows = servers.map((server) => serverRow(server, room));
  const grants = () => rows.flatMap((row) => row.grants());
  const before = JSON.stringify(grants());
  const [start, end] = t(servers.length ? "servers.hint" : "servers.none", { command: "\0" }).split("\0");
  const element = h(
    "fieldset.field",
    h("legend", t("servers")),
    rows.map((row) => row.element),
    h("p.hint", start, h("code", "tertulia tools add FILE"), end),
  );
  return { element, grants: () => (JSON.stringify(grants()) === before ? null : grants()) };
}

function serverRow(server, { settings, personas }) {
  const grant = (name) => `@${name}=${server}`;
  const names = personas.map(({ name }) => name);
  const isCommon = settings.mcp.includes(server);
  const holders = isCommon ? [] : names.filter((name) => settings.mcp.includes(grant(name)));
  // The command can give a server to several personas, and saving here must keep that.
  const choices = [[], ...names.map((name) => [name]), ...(holders.length > 1 ? [holders] : [])];
  const tick = checkbox(h("span.clipped", server), isCommon || holders.length > 0);
  const whom = select(
    choices.map((each) => [
      JSON.stringify(each),
      each.length ? t("attach.only", { name: listed(each) }) : t("servers.everyone"),
    ]),
    JSON.stringify(holders),
    { "aria-label": t("servers.whom", { server }), onchange: () => (tick.control.checked = true) },
  );
  function grants() {
    const chosen = JSON.parse(whom.value);
    if (!tick.control.checked) return [];
    return chosen.length ? chosen.map(grant) : [server];
  }
  return { element: h(".server", tick, whom), grants };
}
