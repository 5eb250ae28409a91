// A room: puts its parts together round one session, and feeds that session.

import { api } from "../api.js";
import { fill, h } from "../kit/dom.js";
import { t } from "../kit/words.js";
import { followTurnLinks } from "../meeting/minutes.js";
import { doorway, title } from "../pages/frame.js";
import { navigate } from "../router.js";
import { approval } from "./approval.js";
import { bench } from "./bench.js";
import { Composer } from "./composer.js";
import { Feed } from "./feed.js";
import { Uploads } from "./files.js";
import { header } from "./header.js";
import { instructions } from "./instructions.js";
import { narrate } from "./narration.js";
import { Pane } from "./pane.js";
import { Session } from "./session.js";
import { Transcript } from "./transcript.js";
import { whoAreYou } from "./identity.js";
import { warnings } from "./warnings.js";

export async function roomPage({ signal, sidebar }, id) {
  const session = new Session(id);
  const snapshot = await api.get(session.path);
  session.apply(snapshot);

  // The parts reach each other through this.
  const ui = { session, sidebar, signal };
  ui.uploads = new Uploads(session);
  ui.pane = new Pane(ui);
  ui.composer = new Composer(ui);
  ui.transcript = new Transcript(ui);
  narrate(session);

  const offline = h("div", { role: "status" });
  const stage = h(
    ".stage",
    header(ui),
    ui.transcript.element,
    h(
      ".foot",
      ui.transcript.jumpButton,
      warnings(session),
      whoAreYou(session),
      offline,
      approval(session),
      instructions(ui),
      bench(ui),
      ui.composer.element,
    ),
  );
  const room = h(".room", stage, ui.pane.element);
  ui.uploads.acceptDrops(room);
  followTurnLinks(room, ui);

  const listener = {
    update(update) {
      // A meeting has other parts than a panel, and an empty room can become one.
      if (update.room?.meeting && !session.room.meeting) navigate(location.pathname);
      else session.apply(update);
    },
    reachable(isReachable) {
      if (isReachable) {
        fill(offline);
        ui.composer.reached();
      } else if (!offline.firstChild) {
        fill(offline, h("p.offline", h("span.spinner"), t("offline")));
      }
    },
    gone: () => room.replaceWith(doorway(sidebar, title(t("gone"), t("gone.text")))),
  };
  new Feed(session.path, snapshot.seq, listener, signal);
  return room;
}
