// The list of the run's documents, and how far each has got.

import { request } from "./api.js";
import { button, byId, counted, fill, html } from "./dom.js";
import { enqueue, notify, open, progressBar } from "./session.js";
import { store } from "./store.js";

const dialog = byId("documents");
const list = byId("document-list");

function row({ id, progress, error }, number) {
  const choose = () => {
    dialog.close();
    enqueue(() => open(number));
  };
  return button(
    { class: "document", "aria-current": Boolean(store.document) && number === store.number, onclick: choose },
    html("bdi", {}, id),
    progress && progressBar(html("progress", { "aria-hidden": true }), progress),
    html("small", { class: error ? "error" : "" }, error ?? progress?.status ?? "Not drafted yet"),
  );
}

export async function showDocuments() {
  const { documents } = await request("documents");
  const finished = documents.filter(({ progress }) => progress?.finished);
  byId("documents-summary").textContent = `${finished.length} of ${counted(documents.length, "document")} finished`;
  fill(list, documents.map(row));
  dialog.showModal();
  list.children[store.number]?.focus();
}

export async function openNeighbour(step) {
  const { documents } = await request("documents");
  let number = store.number + step;
  while (documents[number]?.error) number += step;
  return documents[number] ? open(number) : notify(`This is the ${step > 0 ? "last" : "first"} document.`);
}

/** The one that the address names, or else the first that is unfinished. */
export async function openFirst() {
  const { documents } = await request("documents");
  const named = Number(location.hash.slice(1)) - 1;
  const unfinished = documents.findIndex(({ progress, error }) => !error && !progress?.finished);
  try {
    await open(documents[named] ? named : Math.max(0, unfinished));
  } catch (error) {
    await showDocuments();
    throw error;
  }
}

list.addEventListener("keydown", (event) => {
  const neighbour = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[
    event.key
  ];
  if (!neighbour) return;
  event.preventDefault();
  neighbour.focus();
});
