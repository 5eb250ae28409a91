// The pane beside the talk. It shows one view at a time: minutes, table, artifact or backstage.

import { button, iconButton } from "../kit/controls.js";
import { h, setAttribute } from "../kit/dom.js";
import { Drawer } from "../kit/drawer.js";
import { recall, remember } from "../kit/memory.js";
import { t } from "../kit/words.js";
import { minutesView } from "../meeting/minutes.js";
import { artifactView } from "./artifact.js";
import { backstageView } from "./backstage.js";
import { tableView } from "./table.js";

export class Pane {
  #views;
  #tabs = {};
  #panel;
  #drawer;
  #toggle = null;

  constructor(ui) {
    const { session, signal } = ui;
    // A view has an `element`, and `show`, which is called each time that it comes to the front.
    this.#views = {
      ...(session.room.meeting && { minutes: minutesView(ui) }),
      table: tableView(ui),
      artifacts: artifactView(session),
      ...(session.isOwner && { backstage: backstageView(session) }),
    };
    for (const name of Object.keys(this.#views)) {
      this.#tabs[name] = button(t(`pane.${name}`), () => this.#show(name), { kind: "tab" });
    }
    this.#panel = h(
      "aside.pane",
      { "aria-label": t("pane") },
      h(
        ".bar",
        h(".tabs.grow", Object.values(this.#tabs)),
        iconButton("close", t("close"), () => this.toggle()),
      ),
      h(
        ".scroller",
        { tabindex: 0 },
        Object.values(this.#views).map((view) => view.element),
      ),
    );
    this.#drawer = new Drawer(this.#panel, {
      label: t("pane"),
      side: "right",
      minWidth: "74rem",
      docked: !recall("pane.closed"),
      signal,
      onchange: () => this.#markToggle(),
    });
    this.element = this.#drawer.element;
    this.#bringForward(Object.keys(this.#views)[0]);

    session.watch((arrived) => {
      this.#tabs.artifacts.hidden = !session.room.artifacts.length;
      if (this.#tabs.artifacts.hidden && !this.#views.artifacts.element.hidden) {
        this.#bringForward("table");
      }
      const written = arrived.findLast(({ kind }) => kind === "artifact");
      if (!written || this.#drawer.isOverlay) return;
      if (written.number === session.room.meeting?.report?.[0]) this.#show("minutes");
      else this.showArtifact(written.number, written.version);
    });
  }

  /** Has a button say whether the pane is open. */
  controlWith(toggle) {
    this.#toggle = toggle;
    this.#markToggle();
  }

  toggle() {
    if (this.#drawer.isOpen) {
      this.#drawer.close();
      this.#toggle.focus();
    } else this.#drawer.open();
    if (!this.#drawer.isOverlay) remember("pane.closed", this.#drawer.isOpen ? "" : "yes");
  }

  retreat() {
    this.#drawer.retreat();
  }

  showArtifact(number, version) {
    this.#show("artifacts", { number, version });
  }

  /** `turn` is the id of the turn's outcome, or null to follow the latest turn. */
  showBackstage(turn) {
    this.#show("backstage", turn);
  }

  #show(name, subject) {
    this.#bringForward(name);
    this.#drawer.open();
    this.#views[name].show?.(subject);
  }

  #bringForward(front) {
    this.#panel.dataset.view = front;
    for (const [name, view] of Object.entries(this.#views)) {
      view.element.hidden = name !== front;
      setAttribute(this.#tabs[name], "aria-pressed", name === front);
    }
  }

  #markToggle() {
    if (this.#toggle) setAttribute(this.#toggle, "aria-expanded", this.#drawer.isOpen);
  }
}
