// A document that the panel wrote, in any of its versions.

import { api, download } from "../api.js";
import { iconButton, problem, select } from "../kit/controls.js";
import { fill, h, refill } from "../kit/dom.js";
import { copy } from "../kit/notices.js";
import { prose } from "../kit/prose.js";
import { t } from "../kit/words.js";

export function artifactView(session) {
  const element = h(".view.stack.artifact");
  let wanted = null;

  function newest(number) {
    const { artifacts } = session.room;
    const artifact = artifacts.find((other) => other.number === number) ?? artifacts.at(-1);
    return { number: artifact.number, version: artifact.versions };
  }

  async function show(subject = newest(wanted?.number)) {
    wanted = subject;
    const path = `${session.path}/artifacts/${subject.number}/${subject.version}`;
    try {
      const artifact = await api.get(path);
      if (wanted === subject) refill(element, toolbar(artifact, path), prose(artifact.html));
    } catch (error) {
      if (wanted === subject) fill(element, problem(error.message));
    }
  }

  function toolbar({ number, version, text }, path) {
    const titles = session.room.artifacts.map((other) => [other.number, other.title]);
    const versions = Array.from({ length: newest(number).version }, (_, index) => [
      index + 1,
      t("artifact.version", { version: index + 1 }),
    ]);
    return h(
      ".row.toolbar",
      select(titles, number, {
        "aria-label": t("artifact"),
        "data-key": "artifact",
        onchange: ({ target }) => show(newest(Number(target.value))),
      }),
      select(versions, version, {
        "aria-label": t("artifact.versions"),
        "data-key": "version",
        onchange: ({ target }) => show({ number, version: Number(target.value) }),
      }),
      iconButton("copy", t("copy"), () => copy(text)),
      iconButton("download", t("download"), () => download(`${path}?download=true`)),
    );
  }

  return { element, show };
}
