// The conversation. An item is drawn again only when something about it has changed.

import { councilCard } from "../council/card.js";
import { button } from "../kit/controls.js";
import { fill, h, whenChanged } from "../kit/dom.js";
import { t } from "../kit/words.js";
import { artifactCard, earlier, isGoOn, message, note, notice, pass, seatFailure, unsentMessage } from "./items.js";
import { liveView } from "./live.js";
import { lookup, withLookupsMoved } from "./lookups.js";
import { opening } from "./opening.js";
import { outcome } from "./outcomes.js";
import { Scrolling } from "./scrolling.js";

// Each takes an item, its standing and the room's parts. A kind that is not here is not shown.
const KINDS = {
  message,
  note,
  lookup,
  earlier,
  outcome,
  notice,
  pass,
  failure: seatFailure,
  artifact: artifactCard,
  council: councilCard,
};

export class Transcript {
  #ui;
  #list = h(".items");
  #outbox = h(".items");
  #opening = h("div");
  #earlier;
  #scrolling;
  #drawn = new Map();
  #editing = null;

  constructor(ui) {
    this.#ui = ui;
    const { session, signal } = ui;
    this.#earlier = button(t("earlier"), () => session.loadEarlier(), { kind: "quiet.earlier" });
    this.jumpButton = button(t("latest"), () => this.toEnd(), {
      kind: "plain.small.jump",
      glyph: "down",
    });
    const live = liveView(session);
    const parts = [this.#earlier, this.#opening, this.#list, this.#outbox, live.element];
    const content = h(".transcript", parts);
    this.element = h("section.scroller", { "aria-label": t("transcript"), tabindex: 0 }, content);
    const onchange = (isFollowing) => (this.jumpButton.hidden = isFollowing || this.#isEmpty);
    this.#scrolling = new Scrolling(this.element, content, onchange, signal);

    const nearTop = new IntersectionObserver(
      (entries) => entries.at(-1).isIntersecting && this.#earlier.click(),
      { root: this.element, rootMargin: "400px" },
    );
    nearTop.observe(this.#earlier);
    signal.addEventListener("abort", () => nearTop.disconnect());

    session.watch(() => {
      this.#scrolling.around(this.#list.firstElementChild, () => {
        this.#draw();
        live.draw();
      });
    });
  }

  get #isEmpty() {
    const { items, outbox } = this.#ui.session;
    return !items.length && !outbox.length;
  }

  toEnd() {
    this.#scrolling.toEnd();
  }

  /** Brings a message into view, however far back it is. */
  async reveal(itemId) {
    const { session } = this.#ui;
    while (!this.#drawn.has(itemId) && session.hasEarlier) await session.loadEarlier();
    const element = this.#drawn.get(itemId)?.element;
    if (!element) return;
    element.tabIndex = -1;
    element.scrollIntoView({ block: "center" });
    element.focus({ preventScroll: true });
  }

  /** Turns a message into a field, or with null turns it back. */
  edit(itemId) {
    this.#editing = itemId;
    this.#draw();
    (this.#list.querySelector("textarea") ?? this.#ui.composer).focus();
  }

  #draw() {
    const { room, hasEarlier, outbox } = this.#ui.session;
    this.#earlier.hidden = !hasEarlier;
    this.#drawOpening(this.#isEmpty && [room.personas, room.examples, room.settings?.small]);
    this.#drawOutbox(outbox);
    this.#drawItems();
  }

  #drawOpening = whenChanged((shown) => fill(this.#opening, shown && opening(this.#ui)));

  #drawOutbox = whenChanged((outbox) => fill(this.#outbox, outbox.map(unsentMessage)));

  #drawItems() {
    const known = this.#ui.session.items.filter(({ kind }) => kind in KINDS);
    const { items, moved } = withLookupsMoved(known);
    const kept = new Set(items.map(({ id }) => id));
    for (const [id, { element }] of this.#drawn) {
      if (kept.has(id)) continue;
      element.remove();
      this.#drawn.delete(id);
    }
    const latestTurn = this.#latestTurn(items);
    let previous = null;
    for (const item of items) {
      const standing =
        item.kind === "lookup"
          ? { isUnderItsReply: moved.has(item) }
          : this.#standing(item, latestTurn);
      const element = this.#elementOf(item, standing);
      if (element.parentNode !== this.#list) {
        if (previous) previous.after(element);
        else this.#list.prepend(element);
      }
      previous = element;
    }
  }

  /** The items of the turn that has just ended. Only they can be retried or taken further. */
  #latestTurn(items) {
    const end = items.findLastIndex(({ kind }) => kind !== "notice");
    if (this.#ui.session.isBusy || items[end]?.kind !== "outcome") return [];
    const start = items.findLastIndex(
      ({ kind, role }, index) => index < end && (kind === "outcome" || role === "human"),
    );
    return items.slice(start + 1);
  }

  /** All that an item's look depends on, apart from the item itself. */
  #standing(item, latestTurn) {
    const { session } = this.#ui;
    if (item.id === this.#editing) return { isEditing: true };
    return {
      seat: session.seat(item.author),
      move: session.room.meeting?.turns.findLast(({ id }) => id === item.id)?.move,
      councilStatus: session.room.councils.find(({ number }) => number === item.number)?.status,
      isAwaited: item.kind === "note" && this.#isAwaited(item),
      rating: session.room.ratings[item.id],
      isEditable: session.room.editable === item.id,
      // A whole message looks the same either way, and redrawing it would undo a selection.
      isLatest: item.kind !== "message" && latestTurn.includes(item),
      mayGoOn: item.trimmed && latestTurn.length > 0 && this.#isLastWord(item),
    };
  }

  /** Whether its persona has said nothing since, and people have only asked others to go on. */
  #isLastWord(item) {
    const later = this.#ui.session.items.filter(({ id, kind }) => id > item.id && kind === "message");
    return later.every((each) => (each.role === "human" ? isGoOn(each) : each.author !== item.author));
  }

  /** Whether the answer that this note went into has yet to begin. */
  #isAwaited(item) {
    const { items, live, isBusy } = this.#ui.session;
    const isLater = ({ id, kind, role }) => id > item.id && (kind === "outcome" || role === "persona");
    return isBusy && live.phase !== "speaking" && !items.some(isLater);
  }

  #elementOf(item, standing) {
    const look = JSON.stringify(standing);
    const old = this.#drawn.get(item.id);
    if (old?.look === look) return old.element;
    const element = KINDS[item.kind](item, standing, this.#ui);
    if (old) this.#replace(old.element, element);
    this.#drawn.set(item.id, { element, look });
    return element;
  }

  #replace(old, element) {
    const focused = old.contains(document.activeElement) && document.activeElement;
    old.replaceWith(element);
    if (!focused) return;
    const twin = element.querySelector(`[data-key="${focused.dataset.key}"]`);
    (twin ?? this.element).focus({ preventScroll: true });
  }
}
