// The embedded model or a provider's. Either becomes the default only once it has answered.

import { api, finished, url } from "../api.js";
import { button, field, form, problem, select, submitButton } from "../kit/controls.js";
import { formDialog } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { progressView } from "../kit/progress.js";
import { t } from "../kit/words.js";

const OWN_SERVER = "";

/** They are drawn together, so that no offer appears under a pointer that meant another. */
export async function modelChoices() {
  const [models, found] = await Promise.all([api.get("/models"), api.get("/models/found")]);
  return { ...models, found };
}

/** `models` is what `modelChoices` gives. */
export function modelChooser(models, signal, onchosen) {
  const work = h(".stack", { tabindex: -1 });
  const choices = h(
    "fieldset.choices",
    models.found.length > 0 && foundCard(models, choose),
    embeddedCard(models, choose),
    providerCard(models, choose),
  );

  async function choose(choice) {
    await follow(await api.put("/models/default", choice), choice.model);
  }

  async function follow(job, model) {
    const cancelled = new AbortController();
    const bar = h("div");
    const cancel = button(t("cancel"), async () => {
      cancelled.abort();
      await api.delete(url`/jobs/${job.id}`);
    });
    fill(work, h(".card.working", bar, cancel)).focus();
    choices.disabled = true;
    try {
      const done = await finished(job, AbortSignal.any([signal, cancelled.signal]), (progress) =>
        fill(bar, progressView(progress ?? { label: t("model.checking") })),
      );
      if (done) onchosen(model);
    } finally {
      choices.disabled = false;
      fill(work);
    }
  }

  if (models.job?.state === "running") {
    follow(models.job).catch((error) => fill(work, problem(error.message)));
  }
  return h(".stack", work, choices);
}

export function askForKey(model, onsaved) {
  const [provider, ...name] = model.split(":");
  const closed = new AbortController();
  async function submit({ key }) {
    const job = await api.put(url`/models/keys/${provider}`, { name: name.join(":"), key });
    if (await finished(job, closed.signal, () => {})) await onsaved();
  }
  const key = h("input", { name: "key", type: "password", required: true, autocomplete: "off", autofocus: true });
  formDialog(
    { title: t("key.for", { provider }), verb: t("model.check"), submit },
    field(t("model.key"), key, t("model.key.hint")),
  ).addEventListener("close", () => closed.abort());
}

export function smallModelNote() {
  const link = h("a", { href: "/settings" }, t("model.better"));
  return h("p.callout", h("span", t("model.small"), " ", link));
}

function card(heading, text, body) {
  return h("section.card.stack", h(".title", h("h2", heading), h("p.hint", text)), body);
}

function foundCard({ found }, choose) {
  const offers = found.map(({ model, title, url: address, key_variable: variable }, at) => {
    const name = model.slice(model.indexOf(":") + 1);
    const cost = variable ? t("found.key", { title, variable }) : t("found.local", { title });
    return form(
      () => choose({ model, url: address }),
      h(".row", h("p.hint.grow", cost), submitButton(t("found.use", { name }), at ? "plain" : "primary")),
    );
  });
  return h("section.card.stack.found", h(".title", h("h2", t("found"))), offers);
}

function embeddedCard({ embedded, found, default: current }, choose) {
  const options = embedded.map(({ model, downloaded }) => [
    model,
    downloaded ? t("model.downloaded", { model }) : model,
  ]);
  const first = embedded.find(({ model }) => model === current) ?? embedded[0];
  const size = select(options, first.model, { name: "model", onchange: relabel });
  const submit = submitButton("", found.length ? "plain" : "primary");

  function relabel() {
    submit.textContent = t(
      embedded[size.selectedIndex].downloaded ? "model.use" : "model.download",
    );
  }

  relabel();
  return card(
    t("model.embedded"),
    t("model.embedded.text"),
    form(
      choose,
      h("p.callout", t("model.embedded.small")),
      field(t("model.size"), size),
      h(".buttons", submit),
    ),
  );
}

function providerCard({ providers, default: current }, choose) {
  const inUse = providers.find(({ name }) => current.startsWith(`${name}:`));
  const options = providers.map(({ name, title }) => [name, title]);
  const which = select([...options, [OWN_SERVER, t("model.own")]], (inUse ?? providers[0]).name, {
    onchange: () => {
      // A key that was typed for one provider must not go to another.
      key.value = "";
      adapt();
    },
  });
  const text = (attributes) =>
    h("input", { required: true, autocapitalize: "off", spellcheck: "false", ...attributes });
  const server = text({ placeholder: "studio" });
  const address = text({ type: "url", placeholder: "http://localhost:1234/v1" });
  const model = text({ value: inUse && current.slice(inUse.name.length + 1) });
  const key = text({ type: "password", autocomplete: "off" });
  const own = h(
    "fieldset.stack",
    field(t("model.own.name"), server),
    field(t("model.own.address"), address),
  );

  function adapt() {
    const provider = providers.find(({ name }) => name === which.value);
    own.hidden = own.disabled = Boolean(provider);
    key.required = Boolean(provider?.needs_key && !provider.key);
    if (provider?.key) key.placeholder = t(`model.key.${provider.key}`);
    else key.placeholder = key.required ? "" : t("optional");
  }

  const submit = () =>
    choose({
      model: `${which.value || server.value.trim()}:${model.value.trim()}`,
      key: key.value.trim() || undefined,
      url: which.value === OWN_SERVER ? address.value : undefined,
    });

  adapt();
  return card(
    t("model.hosted"),
    t("model.hosted.text"),
    form(
      submit,
      field(t("model.provider"), which),
      own,
      field(t("model.name"), model, t("model.name.hint")),
      field(t("model.key"), key, t("model.key.hint")),
      h(".buttons", submitButton(t("model.check"))),
    ),
  );
}
