// The list of files. Each is sent once, and again if the server has let go of it.

import { byId, counted, element, problem } from "./elements.js";
import { call } from "./server.js";

const entries = new Map(); // by name
let queue = Promise.resolve(); // one at a time, so that a large drop does not fill the server's queue

export function addFiles(files, largest) {
  for (const file of files) {
    const entry = { file, name: unusedName(file.name), id: null, row: element("li") };
    entries.set(entry.name, entry);
    byId("files").append(entry.row);
    if (file.size > largest) show(entry, "", problem(`larger than the limit of ${largest / 1e6} MB`));
    else send(entry);
  }
}

/** The ids of the files that could be read, once all have been sent. */
export async function fileIds({ sendAgain = false } = {}) {
  const read = () => [...entries.values()].filter((entry) => entry.id);
  if (sendAgain) read().forEach(send);
  await queue;
  return read().map((entry) => entry.id);
}

/** A browser hides a file's folder, so a number tells namesakes apart. The ending gives the type. */
function unusedName(own) {
  let name = own;
  for (let number = 2; entries.has(name); number++) name = own.replace(/(\.[^.]*)?$/, ` (${number})$1`);
  return name;
}

function send(entry) {
  const { file, name } = entry;
  const wanted = () => entries.get(name) === entry;
  forget(entry);
  show(entry, "Reading…");
  queue = queue.then(async () => {
    if (!wanted()) return;
    try {
      await file.slice(0, 1).arrayBuffer().catch(() => {
        throw new Error("cannot be opened: it is a folder, or has changed since it was added");
      });
      const held = await call("POST", `files?${new URLSearchParams({ name })}`, file);
      entry.id = held.id;
      if (!wanted()) return forget(entry);
      const size = held.pages ? counted(held.pages, "page") : `${Math.ceil(file.size / 1000)} kB`;
      show(entry, size, ...held.warnings.map(problem));
    } catch (error) {
      show(entry, "", problem(error.message));
    }
  });
}

function show(entry, state, ...notes) {
  const { name, row } = entry;
  const onclick = () => {
    entries.delete(name);
    row.remove();
    forget(entry);
    byId("choose").focus();
  };
  row.replaceChildren(
    element("bdi", {}, name),
    element("span", { className: "quiet" }, state),
    element("button", { type: "button", ariaLabel: `Remove ${name}`, onclick }, "×"),
    ...notes,
  );
}

function forget(entry) {
  release(entry);
  entry.id = null;
}

function release({ id }) {
  if (id) call("DELETE", `files/${id}`).catch(() => {});
}

// The ids stay, so that a page which the Back button restores sends its files again.
addEventListener("pagehide", () => entries.forEach(release));
