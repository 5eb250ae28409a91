// Follows new text while the reader is at the end, and leaves them alone once they scroll back.

const NEAR_END = 32;

export class Scrolling {
  #scroller;
  #onchange;
  #isFollowing = true;
  #lastTop = 0;

  constructor(scroller, content, onchange, signal) {
    this.#scroller = scroller;
    this.#onchange = onchange;
    scroller.addEventListener("scroll", () => this.#notice(), { passive: true });
    const sizes = new ResizeObserver(() => this.#isFollowing && this.toEnd());
    sizes.observe(scroller);
    sizes.observe(content);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  toEnd() {
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#lastTop = this.#scroller.scrollTop;
    this.#follow(true);
  }

  /** Makes a change to the content. Unless the end is being followed, `anchor` stays put. */
  around(anchor, change) {
    // A scroll event comes a frame late, and new text may come first.
    this.#notice();
    const before = anchor?.getBoundingClientRect().top;
    change();
    if (this.#isFollowing) return this.toEnd();
    const shift = anchor?.isConnected ? anchor.getBoundingClientRect().top - before : 0;
    if (shift) this.#lastTop = this.#scroller.scrollTop += shift;
  }

  #notice() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const left = scrollHeight - clientHeight - scrollTop;
    if (left <= 2 || (scrollTop > this.#lastTop && left < NEAR_END)) this.#follow(true);
    else if (scrollTop < this.#lastTop) this.#follow(false);
    this.#lastTop = scrollTop;
  }

  #follow(isFollowing) {
    this.#isFollowing = isFollowing;
    this.#onchange(isFollowing);
  }
}
