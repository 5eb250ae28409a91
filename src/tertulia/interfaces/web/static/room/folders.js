// Sends a folder. The server decides from a list of its files which are worth sending.

import { api } from "../api.js";

// These are vast and always left out, so they are not even listed.
const UNOPENED = /^(?:.*?\/)??(?:\.git|node_modules|\.venv|__pycache__)\//;
const IGNORE_FILE = /(?:^|\/)(?:\.gitignore|\.git\/info\/exclude)$/;

/** `[path, file]` pairs, from what a folder picker gave. */
export function pickedFiles(files) {
  return files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]);
}

/** The same from a dropped folder. */
export async function droppedFiles(folder, above = "") {
  const found = [];
  const reader = folder.createReader();
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries; (entries = await next()).length; ) {
    for (const entry of entries) {
      const path = above + entry.name;
      if (entry.isFile) found.push([[path, await new Promise((...ends) => entry.file(...ends))]]);
      else if (UNOPENED.test(`${path}/`) && !/(?:^|\/)\.git(?:\/info)?$/.test(path)) {
        found.push([[`${path}/`]]);
      } else found.push(await droppedFiles(entry, `${path}/`));
    }
  }
  return found.flat();
}

export async function sendFolder(roomPath, name, pairs) {
  const files = new Map(
    pairs.map(([path, file]) => {
      const unopened = !IGNORE_FILE.test(path) && path.match(UNOPENED);
      return unopened ? [unopened[0]] : [path, file];
    }),
  );

  async function send(route, wanted) {
    const listed = [];
    for (const [path, file] of files) {
      const isSent = wanted.has(path) || IGNORE_FILE.test(path);
      listed.push({ path, size: file?.size, content: isSent ? await base64(file) : undefined });
    }
    return api.post(roomPath + route, { name, files: listed });
  }

  const { paths } = await send("/folders/selection", new Set());
  return send("/folders", new Set(paths));
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
