// A new room: who is at the table, and what they should know.

import { api, url } from "../api.js";
import { field, form, submitButton } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { recall, remember } from "../kit/memory.js";
import { language, t } from "../kit/words.js";
import { navigate } from "../router.js";
import { castSummary } from "./cast-card.js";
import { page, title } from "./frame.js";
import { smallModelNote } from "./model-chooser.js";

export async function startPage({ signal, sidebar }) {
  const [me, casts, models] = await Promise.all(
    ["/me", "/casts", "/models"].map((path) => api.get(path)),
  );
  if (me.first_run && !signal.aborted) return navigate("/welcome", { replace: true });

  const isSmall = models.embedded.some(({ model }) => model === models.default);
  // The embedded model is weak in Chinese.
  const usual = language === "zh" && !isSmall ? "chaguan" : "founders";
  casts.sort((one, other) => (other.name === usual) - (one.name === usual));
  const wanted = [new URLSearchParams(location.search).get("cast"), recall("cast"), usual];
  const chosen = wanted.find((name) => casts.some((cast) => cast.name === name));
  const cards = casts.map((cast) =>
    h(
      "label.card.cast",
      h("input", { type: "radio", name: "cast", value: cast.name, checked: cast.name === chosen }),
      castSummary(cast),
    ),
  );
  const brief = h("textarea", {
    name: "brief",
    rows: 3,
    value: recall("brief"),
    placeholder: t("brief.example"),
    oninput: () => remember("brief", brief.value),
  });
  const you = h("input", { name: "you", value: recall("name"), autocomplete: "given-name" });

  return page(
    sidebar,
    title(t("start"), t("start.lede")),
    form(
      open,
      h("fieldset", h("legend.unseen", t("start.cast")), h(".casts", cards)),
      h(".situation", field(t("brief"), brief, t("brief.hint")), field(t("your_name"), you)),
      h(
        ".buttons",
        submitButton(t("start.open")),
        h("a.button.quiet", { href: "/casts" }, t("start.own")),
      ),
    ),
    isSmall && smallModelNote(),
  );
}

async function open({ cast, brief, you }) {
  const room = await api.post("/rooms", {
    cast,
    brief: brief.trim() || undefined,
    you: you.trim() || undefined,
  });
  remember("cast", cast);
  remember("name", you.trim());
  remember("brief", "");
  navigate(url`/rooms/${room.id}`);
}
