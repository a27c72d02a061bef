// The text, an EDU a row. A row is kept for as long as its EDU is, so that an edit lays out little.

import { button, byId, classes, counted, html } from "./dom.js";
import { head, numbers } from "./forest.js";
import { isFolded, store, subscribe, textAt } from "./store.js";

const container = byId("rows");
let known = new Map();

/** Each EDU's element. */
export let rows = [];

/** The index of the first word that ends after an offset. */
function firstWord(offset) {
  const { words } = store.document;
  let [low, high] = [0, words.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (words[middle][1] > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The offsets of the words in a stretch of the text, cut at its ends. */
export function wordsIn(start, end) {
  const { words } = store.document;
  const found = [];
  for (let index = firstWord(start); words[index]?.[0] < end; index++) {
    found.push([Math.max(start, words[index][0]), Math.min(end, words[index][1])]);
  }
  return found;
}

/** The elements of the words that these stretches touch. */
export function wordElements(stretches) {
  return stretches.flatMap(([start, end]) => {
    const within = rows.slice(store.forest.eduAt(start).first, store.forest.eduAt(end - 1).first + 1);
    const words = within.flatMap((row) => [...row.querySelectorAll(".word")]);
    return words.filter(({ dataset }) => dataset.start < end && dataset.end > start);
  });
}

/** Gives a class to the words of these stretches, and to no others. */
export function markWords(name, stretches) {
  for (const word of [...container.getElementsByClassName(name)]) word.classList.remove(name);
  for (const word of wordElements(stretches)) word.classList.add(name);
}

function newRow(edu, asides) {
  const text = html("span", { class: "edu", lang: store.document.language ?? undefined });
  let done = edu.start;
  for (const [start, end] of wordsIn(edu.start, edu.end)) {
    if (start > done) text.append(" ");
    text.append(html("span", { class: "word", "data-start": start, "data-end": end }, textAt(start, end)));
    done = end;
  }
  const unfold = button({ class: "unfold", tabindex: -1, hidden: "" });
  const notes = asides.map(({ kind, start, end }) => html("p", { class: "aside" }, `${kind}: `, textAt(start, end)));
  return html("div", {}, html("span", { class: "number" }), text, unfold, notes);
}

function drawRows() {
  const { edus } = store.forest;
  const { paragraphs, headings, asides } = store.document;
  const opening = new Set(paragraphs);
  const kept = new Map();
  rows = edus.map((edu, index) => {
    const key = `${edu.start}-${edu.end}`;
    const follows = ({ start }) => start >= edu.start && !(start >= edus[index + 1]?.start);
    const row = known.get(key) ?? newRow(edu, asides.filter(follows));
    kept.set(key, row);
    const isHeading = headings.some(([start, end]) => start <= edu.start && edu.start < end);
    const name = classes({
      row: true,
      opens: opening.has(edu.start),
      heading: isHeading,
      unchecked: !edu.checked,
      commented: edu.comment,
    });
    if (row.className !== name) row.className = name;
    if (row.dataset.first !== `${index}`) {
      Object.assign(row.dataset, { first: index, last: index });
      row.firstChild.textContent = index + 1;
    }
    return row;
  });
  for (const [key, row] of known) if (!kept.has(key)) row.remove();
  known = kept;
  rows.reduceRight((next, row) => (row.isConnected ? row : container.insertBefore(row, next)), null);
  const wordsOf = (checked) =>
    store.state.signals.flatMap((signal) => (signal.checked === checked ? signal.tokens : []));
  markWords("signal", wordsOf(true));
  markWords("unchecked-signal", wordsOf(false));
}

/** A folded node shows only its most nuclear EDU. */
function drawFolds() {
  const folds = [];
  for (const node of store.folded.size ? store.forest.nodes : []) {
    if (isFolded(node) && !folds[node.first]) for (let edu = node.first; edu <= node.last; edu++) folds[edu] = node;
  }
  rows.forEach((row, index) => {
    const fold = folds[index];
    const isHidden = Boolean(fold) && head(fold).first !== index;
    const unfold = row.children[2];
    if (row.hidden !== isHidden) row.hidden = isHidden;
    if (!fold && unfold.hidden) return;
    unfold.hidden = !fold;
    if (!fold) return;
    unfold.textContent = `+ ${counted(fold.last - fold.first, "EDU")}`;
    unfold.title = `Unfold ${numbers(fold)}`;
    Object.assign(unfold.dataset, { first: fold.first, last: fold.last });
  });
}

subscribe("document", () => {
  known = new Map();
  container.replaceChildren();
  byId("stage").dir = store.document.direction;
});
subscribe("state", drawRows);
subscribe("layout", drawFolds);
