// What the personas looked up, for the owner: a line each, which opens to its input and result.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { hasWording, t } from "../kit/words.js";

const GLYPHS = { query: "table", search: "search", fetch: "link", calculator: "sum" };
const START_CHARACTERS = 200;

/** The line alone. With a `name`, it says whose lookup it is. */
export function lookupLine({ tool, input }, name) {
  return [
    icon(GLYPHS[tool] ?? "settings"),
    name && h("span.who.clipped", name),
    h("span.tool.clipped", hasWording(`tool.${tool}`) ? t(`tool.${tool}`) : tool),
    h("code.grow.clipped", input.slice(0, START_CHARACTERS)),
  ];
}

export function lookup(item, { isUnderItsReply }) {
  return h(
    "details.lookup",
    h("summary.row", lookupLine(item, !isUnderItsReply && item.name)),
    plainBlock(t("lookup.input"), item.input),
    plainBlock(t("lookup.result"), item.result),
  );
}

export function plainBlock(label, text) {
  return h("pre.plain-block", { tabindex: 0, role: "group", "aria-label": label }, text);
}

/**
 * A lookup is logged before the reply that it fed, and shown after it. Gives the items in the order
 * in which they are shown, and the lookups that have found their reply.
 */
export function withLookupsMoved(items) {
  const shown = [];
  const moved = new Set();
  let waiting = [];
  for (const item of items) {
    if (item.kind === "lookup") waiting.push(item);
    else if (item.kind === "notice" || item.kind === "artifact") shown.push(item);
    else {
      const own = waiting.filter(({ author }) => author === item.author);
      shown.push(...waiting.filter((each) => !own.includes(each)), item, ...own);
      own.forEach((each) => moved.add(each));
      waiting = [];
    }
  }
  return { items: [...shown, ...waiting], moved };
}
