// A council as it sits, and afterwards. The server draws its record; drafts are added here.

import { api, download } from "../api.js";
import { button, problem } from "../kit/controls.js";
import { fill, h, refill, whenChanged } from "../kit/dom.js";
import { menuButton } from "../kit/menu.js";
import { progressView } from "../kit/progress.js";
import { setProse } from "../kit/prose.js";
import { translated } from "../kit/server-words.js";
import { t } from "../kit/words.js";
import { doorway, title } from "../pages/frame.js";
import { replay } from "../record/replay.js";
import { approval } from "../room/approval.js";
import { spent } from "../room/cost.js";
import { Feed } from "../room/feed.js";
import { dots } from "../room/live.js";
import { lookup, lookupLine } from "../room/lookups.js";
import { Session } from "../room/session.js";
import { askForFacts, askForModels } from "./convening.js";

const UNFINISHED = ["failed", "stopped", "held"];

export async function councilPage({ signal, sidebar }, id, number) {
  const session = new Session(id);
  const path = `${session.path}/councils/${Number(number)}`;
  const snapshot = await api.get(session.path);
  session.apply(snapshot);
  const council = () => session.room.councils.find((each) => each.number === Number(number));

  const record = h("div");
  const work = h("section.council-lookups");
  const news = h(".council-news", { role: "status" });
  let asked = 0;
  let drawn = council()?.progress;
  async function load() {
    const mine = ++asked;
    const { progress } = council() ?? {};
    const { html, lookups } = await api.get(`${path}/view`);
    if (mine !== asked) return;
    drawn = progress;
    drawRecord(record, html);
    drawLookups(work, lookups);
    drawDrafts(record, session, council());
  }
  await load();

  const drawNews = whenChanged((why, progress, isOffline) =>
    fill(
      news,
      why && problem(translated(why)),
      progress && progressView(progress),
      isOffline && h("p.offline", h("span.spinner"), t("offline")),
    ),
  );
  let isOffline = false;
  let wanted = drawn;
  function draw() {
    const { status, why, progress } = council();
    // A load that failed is tried again at the next update.
    if (progress !== wanted) load().catch(() => (wanted = drawn));
    wanted = progress;
    drawDrafts(record, session, council());
    const help = status === "held" && session.items.findLast(({ urgent }) => urgent)?.text;
    drawNews([why, help].filter(Boolean).join(" "), status === "sitting" && session.live.progress, isOffline);
  }
  session.watch(draw);

  const page = h(
    ".stage.council",
    bar(session, sidebar, council, path),
    news,
    h(".scroller", { tabindex: 0, role: "region", "aria-label": t("council") }, record, work),
    h(".foot", approval(session), session.isOwner && nextSteps(session, council, path)),
  );
  const listener = {
    update: (update) => session.apply(update),
    reachable(isReachable) {
      isOffline = !isReachable;
      draw();
    },
    gone: () => page.replaceWith(doorway(sidebar, title(t("gone"), t("gone.text")))),
  };
  new Feed(session.path, snapshot.seq, listener, signal);
  return page;
}

function drawRecord(element, html) {
  const opened = [...element.querySelectorAll("details[open]")].map(({ dataset }) => dataset.key);
  setProse(element, html);
  for (const details of element.querySelectorAll("details")) {
    details.open = opened.includes(details.dataset.key);
  }
  replay(element);
}

/** Those that are drawn already stay as they are, open or not. */
function drawLookups(element, lookups) {
  const drawn = new Map([...element.children].map((each) => [Number(each.dataset.id), each]));
  const lines = lookups.map((each) => {
    const line = drawn.get(each.id) ?? lookup(each, {});
    line.dataset.id = each.id;
    return line;
  });
  fill(element, lines.length > 0 && h("h2.eyebrow", t("backstage.tools")), lines);
}

function drawDrafts(record, { live }, { status }) {
  for (const column of record.querySelectorAll("[data-founder]")) {
    const { founder } = column.dataset;
    const draft = status === "sitting" && live.drafts.find(({ author }) => author === founder);
    const place = column.querySelector(".drafting");
    place.hidden = !draft;
    if (draft?.text) fill(place, setProse(h(".prose"), draft.html));
    else if (draft) {
      const lines = draft.lookups.map((each) => h("p.lookup.row", lookupLine(each)));
      fill(place, place.querySelector(".dots") ?? dots(), lines);
    }
  }
}

function nextSteps(session, council, path) {
  const element = h(".buttons.council-next");
  const offer = (key, action) => button(t(key), action, { kind: "plain.small", "data-key": key });
  const draw = whenChanged((status, implement) =>
    refill(
      element,
      UNFINISHED.includes(status) && offer("council.models", () => askForModels(session, council())),
      status === "answered" && [
        !implement && offer("council.write_up", () => api.post(`${path}/sittings`, { implement: true })),
        offer("council.reopen", () => askForFacts(session, council())),
      ],
    ),
  );
  session.watch(() => draw(council().status, council().implement));
  return element;
}

function bar(session, sidebar, council, path) {
  const detail = h("p.hint.clipped", { role: "status" });
  const control = h("div");
  const drawControl = whenChanged((status) => {
    const look = { kind: "plain.small", "data-key": "control" };
    const resume = () => api.post(`${path}/sittings`);
    refill(
      control,
      status === "sitting" && button(t("council.stop"), () => session.stop(), look),
      UNFINISHED.includes(status) &&
        session.isOwner &&
        button(t("council.resume"), resume, look),
    );
  });
  const back = h("a.clipped", { href: session.path, title: t("council.back") });
  session.watch(() => {
    const { name, spending, settings } = session.room;
    const cost = session.isOwner && spent(spending, settings.budget);
    back.textContent = `← ${name}`;
    const text = [t(`council.${council().status}`), cost].filter(Boolean).join(" · ");
    if (detail.textContent !== text) detail.textContent = text;
    drawControl(council().status);
  });
  const exports = () =>
    ["html", "json"].map((format) => ({
      label: t(`export.${format}`),
      glyph: "download",
      action: () => download(`${path}/export?format=${format}`),
    }));
  return h(
    ".bar.room-bar",
    sidebar?.opener(),
    h(".grow", back, detail),
    control,
    session.isOwner && menuButton(t("council.export"), exports),
  );
}
