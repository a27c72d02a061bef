// Opening a document and sending edits, one at a time, and saying what came of them.

import { CONFLICT, Refusal, request } from "./api.js";
import { byId } from "./dom.js";
import { keyOf } from "./forest.js";
import { setState, store, subscribe, unchecked } from "./store.js";

let queue = Promise.resolve();
let waiting = 0;

export const isBusy = () => waiting > 0;

/** Runs actions in the order that they were asked for, so that a fast typist's keys act on the newest tree. */
export function enqueue(action) {
  waiting++;
  document.body.setAttribute("aria-busy", true);
  queue = queue
    .then(action)
    .catch((error) => {
      notify(error.message, "error");
      if (!(error instanceof Refusal)) reportError(error);
    })
    .finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
}

export function notify(message, kind = "") {
  Object.assign(byId("notice"), { textContent: message, className: kind, hidden: !message });
}

export function showSaved(text, kind = "") {
  Object.assign(byId("saved"), { textContent: text, className: kind });
}

/** The same EDUs as before, as far as they are still there. */
function sameSelection() {
  const end = store.forest.edus.length - 1;
  return store.forest.unit(Math.min(store.selection.first, end), Math.min(store.selection.last, end));
}

/** The first place at which the forest differs from an earlier one. */
function firstChange(before) {
  const { edus, nodes } = store.forest;
  const describe = (node) => [node?.parts[0]?.last, node?.nuclearity, node?.label, node?.checked].join();
  return (
    edus.find((edu, index) => edu.end !== before.edus[index]?.end) ??
    nodes.find((node) => describe(node) !== describe(before.units.get(keyOf(node)))) ??
    sameSelection()
  );
}

export async function open(number) {
  showSaved("Opening…");
  const { state, ...opened } = await request(`documents/${number}`).catch((error) => {
    showSaved("");
    throw error;
  });
  const isSame = store.document && store.number === number;
  if (!isSame) store.folded.clear();
  // The server counts characters, where JavaScript counts halves of some.
  Object.assign(store, { number, document: { ...opened, characters: Array.from(opened.text) } });
  history.replaceState(null, "", `#${number + 1}`);
  const isBlank = !state.nodes.length && !opened.sides;
  const start = () => (isBlank ? store.forest.edus[0] : (unchecked()[0] ?? store.forest.roots[0]));
  setState(state, isSame ? sameSelection : start, "document");
  showSaved("Saved");
  notify(opened.notice);
}

/** Shows what another tab or program has saved since. */
export async function catchUp() {
  if (!store.state) return;
  const { version } = await request(`documents/${store.number}/version`);
  if (version === store.state.version) return;
  await open(store.number);
  notify("This document was changed elsewhere, and is shown as it is now.");
}

async function change(path, body, choose) {
  showSaved("Saving…");
  try {
    const answer = await request(`documents/${store.number}/${path}`, { version: store.state.version, ...body });
    setState(answer.state, (before) => choose(answer, before));
    showSaved("Saved");
    notify(answer.notice);
  } catch (error) {
    if (error.status === CONFLICT) await open(store.number);
    if (error.status >= 500) showSaved("Last edit not saved", "error");
    else showSaved("Saved");
    throw error;
  }
}

/** `then` may give a unit to select, in place of the one that the edit made. */
export function edit(name, values, then = () => null) {
  return change("edits", { edit: name, values }, ({ span }) => {
    const made = span ? store.forest.unit(...span) : sameSelection();
    return then(made) ?? made;
  });
}

export const undo = () => change("undo", {}, (_, before) => firstChange(before));
export const redo = () => change("redo", {}, (_, before) => firstChange(before));

export function progressBar(bar, { finished, left, total }) {
  return Object.assign(bar, { max: total || 1, value: finished ? total || 1 : total - left });
}

subscribe("document", () => {
  byId("title").textContent = store.document.id;
  document.title = `${store.document.id} · rst-edit`;
});

subscribe("state", () => {
  progressBar(byId("progress"), store.state);
  byId("left").textContent = store.state.status;
});
