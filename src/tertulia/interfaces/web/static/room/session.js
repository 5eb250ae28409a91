// What this page holds of a room, and the requests that it can make of it.

import { api, url } from "../api.js";
import { avatars } from "../kit/monogram.js";
import { showNotices } from "../kit/notices.js";
import { t } from "../kit/words.js";

export class Session {
  room;
  live;
  items = [];
  hasEarlier = false;
  /** Messages that were sent from here and have not come back yet. */
  outbox = [];
  #watchers = [];
  #lastSend = Promise.resolve();
  #uploads = new Set();
  #unconfirmed = null;

  constructor(id) {
    this.path = url`/rooms/${id}`;
  }

  get isOwner() {
    return this.room.you.role === "owner";
  }

  get isBusy() {
    return this.live.phase !== "idle";
  }

  /** A persona's place at the table, which gives it its colour; -1 once it has left. */
  seat(personaId) {
    return this.room.personas.findIndex(({ id }) => id === personaId);
  }

  /** Calls `watcher` now and after each change, with the items that have just arrived. */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher([]);
  }

  apply(update) {
    const newest = this.items.at(-1)?.id ?? Infinity;
    const isNew = ({ id }) => !this.items.length || id > newest;
    const arrived = update.items.filter(isNew);
    if (update.reset) this.#reset(update);
    else this.items.push(...arrived);
    this.room = update.room ?? this.room;
    for (const { id, name, may_have_avatar: may } of update.room?.personas ?? []) {
      if (may) avatars.set(name, `/api${this.path}${url`/avatars/${id}`}`);
      else avatars.delete(name);
    }
    this.live = update.live;
    this.#changed(arrived);
  }

  /** Earlier pages stay if they join on to the new one, so that a reader keeps their place. */
  #reset({ items, more }) {
    const joint = more ? this.items.findIndex(({ id }) => id === items[0].id) : -1;
    if (joint <= 0) this.hasEarlier = more;
    this.items = [...this.items.slice(0, Math.max(joint, 0)), ...items];
  }

  async loadEarlier() {
    const before = this.items[0].id;
    const { items, more } = await api.get(`${this.path}/items?before=${before}`);
    if (this.items[0]?.id !== before) return;
    this.items.unshift(...items);
    this.hasEarlier = more;
    this.#changed();
  }

  #changed(arrived = []) {
    // By its nonce if the message comes back before the server's answer does, and else by its id.
    const isBack = ({ nonce, id }) =>
      this.items.some((item) => item.nonce === nonce || item.id >= id);
    this.outbox = this.outbox.filter((message) => !isBack(message));
    for (const watcher of this.#watchers) watcher(arrived);
  }

  /** A message that is sent meanwhile waits for `upload`, and stays unsent if that gives false. */
  beforeSending(upload) {
    const done = this.#lastSend.then(upload);
    this.#lastSend = done;
    this.#uploads.add(done);
    done.then(() => this.#uploads.delete(done));
  }

  async say(text) {
    // A send that seemed to fail may have arrived. With the same nonce it cannot be doubled.
    const message = this.#unconfirmed?.text === text ? this.#unconfirmed : { text, nonce: nonce() };
    this.#unconfirmed = null;
    this.outbox.push(message);
    this.#changed();
    const awaited = Promise.all(this.#uploads);
    const sending = this.#lastSend.then(async () => {
      if ((await awaited).includes(false)) throw new Error(t("attach.failed"));
      return api.post(`${this.path}/messages`, message);
    });
    this.#lastSend = sending.catch(() => {});
    try {
      const answer = await sending;
      message.id = answer.id;
      showNotices(answer);
    } catch (error) {
      this.#unconfirmed = message;
      this.outbox = this.outbox.filter((other) => other !== message);
      throw error;
    } finally {
      this.#changed();
    }
  }

  uploaded() {
    return Promise.all(this.#uploads);
  }

  async edit(item, text) {
    await this.uploaded();
    showNotices(await api.put(`${this.path}/messages/${item.id}`, { text }));
  }

  async turn(kind, personas) {
    await this.uploaded();
    return api.post(`${this.path}/turns`, { kind, personas });
  }

  stop() {
    return api.post(`${this.path}/stop`);
  }

  change(settings) {
    return api.patch(this.path, settings);
  }

  /** Giving the same rating again takes it back. */
  rate(item, rating) {
    const isUndo = this.room.ratings[item.id] === rating;
    return api.put(`${this.path}/ratings/${item.id}`, { rating: isUndo ? null : rating });
  }
}

/** `crypto.randomUUID` is missing on plain HTTP, which a guest on the same network may be using. */
function nonce() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}
