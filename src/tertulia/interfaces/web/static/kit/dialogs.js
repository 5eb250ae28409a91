// Modal dialogs. The browser traps the focus, and gives it back on closing.

import { button, field, form, iconButton, submitButton } from "./controls.js";
import { h, uniqueId } from "./dom.js";
import { t } from "./words.js";

/** `build` is given a function that closes the dialog, and returns its content. */
export function openDialog(title, build) {
  const heading = h("h2", { id: uniqueId() }, title);
  const close = () => dialog.close();
  const dialog = h(
    "dialog.modal",
    { "aria-labelledby": heading.id, onclose: () => dialog.remove() },
    h(".heading", heading, iconButton("close", t("close"), close)),
    build(close),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A dialog round a form. It closes once `submit` succeeds. */
export function formDialog({ title, verb, kind, submit }, ...fields) {
  return openDialog(title, (close) =>
    form(
      async (values) => {
        await submit(values);
        close();
      },
      fields,
      h(".buttons", button(t("cancel"), close), submitButton(verb, kind)),
    ),
  );
}

export function askForText({ title, label, value, submit }) {
  const input = h("input", { value, required: true, autofocus: true, autocomplete: "off" });
  formDialog({ title, verb: t("save"), submit: () => submit(input.value) }, field(label, input));
  input.select();
}

export function confirmLoss({ title, text, verb, submit }) {
  formDialog({ title, verb, kind: "danger", submit }, h("p", text));
}
