// Keeps a room's updates coming: by event stream when that works, and by polling when it does not.

import { api, pause } from "../api.js";

// The server speaks at once, and then at least every 15 seconds. A longer silence is a proxy that
// holds the stream back, or a connection that died unnoticed.
const FIRST_EVENT_MS = 4000;
const SILENCE_MS = 35_000;
const REOPEN_MS = 2000;
const REOPEN_UNHEARD_MS = 20_000;
const POLL_MS = 1000;
const POLL_HIDDEN_MS = 4000;
const POLL_TIMEOUT_MS = 15_000;
const TOO_MANY_REQUESTS = 429;

export class Feed {
  #path;
  #seq;
  #listener;
  #source = null;
  #streaming = false;
  #timer;
  #stopped = false;

  /** `listener` has `update(update)`, `reachable(boolean)` and `gone()`. */
  constructor(path, seq, listener, signal) {
    this.#path = path;
    this.#seq = seq;
    this.#listener = listener;
    if (signal.aborted) return;
    signal.addEventListener("abort", () => this.#stop());
    document.addEventListener("visibilitychange", () => this.#open(), { signal });
    addEventListener("online", () => this.#open(), { signal });
    addEventListener("offline", () => this.#reopenIn(REOPEN_MS), { signal });
    this.#open();
    this.#poll();
  }

  #open() {
    this.#close();
    // A browser allows six connections to a server, so a hidden tab gives its stream up.
    if (document.hidden || this.#stopped) return;
    this.#source = new EventSource(`/api${this.#path}/events?after=${this.#seq}`);
    this.#source.addEventListener("update", ({ data }) => {
      this.#heard();
      this.#deliver(JSON.parse(data));
    });
    this.#source.addEventListener("ping", () => this.#heard());
    this.#source.addEventListener("gone", () => this.#end());
    this.#source.onerror = () => this.#reopenIn(this.#streaming ? REOPEN_MS : REOPEN_UNHEARD_MS);
    this.#timer = setTimeout(() => this.#reopenIn(REOPEN_UNHEARD_MS), FIRST_EVENT_MS);
  }

  #heard() {
    this.#streaming = true;
    this.#listener.reachable(true);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#open(), SILENCE_MS);
  }

  #reopenIn(milliseconds) {
    this.#close();
    this.#timer = setTimeout(() => this.#open(), milliseconds);
  }

  #close() {
    clearTimeout(this.#timer);
    this.#source?.close();
    this.#streaming = false;
  }

  async #poll() {
    let wasDown = false;
    while (!this.#stopped) {
      await pause(document.hidden ? POLL_HIDDEN_MS : POLL_MS);
      if (this.#streaming || this.#stopped) continue;
      const path = `${this.#path}?after=${this.#seq}`;
      const answer = await api.get(path, AbortSignal.timeout(POLL_TIMEOUT_MS)).catch((e) => e);
      if (this.#streaming || this.#stopped) continue;
      if (answer.isFinal) return this.#end();
      if (answer.status === TOO_MANY_REQUESTS) continue;
      const isDown = answer instanceof Error;
      this.#listener.reachable(!isDown);
      if (!isDown) this.#deliver(answer);
      if (wasDown && !isDown) this.#open();
      wasDown = isDown;
    }
  }

  #deliver(update) {
    // The stream and a poll can cross.
    if (update.seq < this.#seq && !update.reset) return;
    this.#seq = update.seq;
    this.#listener.update(update);
  }

  #end() {
    this.#stop();
    this.#listener.gone();
  }

  #stop() {
    this.#stopped = true;
    this.#close();
  }
}
