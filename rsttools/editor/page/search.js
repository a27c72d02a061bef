// Finding words, labels and comments.

import { byId } from "./dom.js";
import { select, store, subscribe } from "./store.js";
import { markWords } from "./text.js";

const input = byId("search");
const MOST_HIGHLIGHTED = 300;

/** A typed space finds a line break too, and a typed quotation mark a curly one. */
const patternFor = (typed) =>
  typed
    .replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")
    .replace(/\s+/g, "\\s+")
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”„]/g, '["“”„]');

/** Each match's unit, with its offsets if it is in the text, in text order. */
function matches() {
  const typed = input.value.trim();
  if (!typed || !store.forest) return [];
  const source = ["NFC", "NFD"].map((form) => patternFor(typed.normalize(form))).join("|");
  const { text } = store.document;
  const found = [];
  let [done, offset] = [0, 0];
  for (const match of text.matchAll(new RegExp(source, "giu"))) {
    offset += Array.from(text.slice(done, match.index)).length;
    done = match.index;
    found.push({ unit: store.forest.eduAt(offset), words: [offset, offset + Array.from(match[0]).length] });
  }
  const pattern = new RegExp(source, "iu");
  for (const unit of store.forest.units.values()) {
    if (pattern.test(unit.label ?? "") || pattern.test(unit.comment ?? "")) found.push({ unit });
  }
  const place = ({ unit }) => (unit.parts.length ? unit.parts[0].last + 0.5 : unit.first);
  return found.sort((a, b) => place(a) - place(b));
}

let current = 0;

function show(found) {
  const words = found.slice(Math.max(0, current - MOST_HIGHLIGHTED / 2)).slice(0, MOST_HIGHLIGHTED);
  markWords(
    "found",
    words.flatMap((match) => (match.words ? [match.words] : [])),
  );
  const count = found.length ? `${Math.min(current + 1, found.length)} of ${found.length}` : "No match";
  byId("found").textContent = input.value.trim() ? count : "";
}

export function findNext(step) {
  const found = matches();
  current = step && found.length ? (current + step + found.length) % found.length : 0;
  if (found.length) select(found[current].unit);
  show(found);
}

input.addEventListener("input", () => findNext(0));
subscribe("state", () => input.value && show(matches()));
