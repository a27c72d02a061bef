// Every command once, with its key. The toolbar and the list of keys are both made from this table.

import { selectedRelation, setNuclearity } from "./choices.js";
import { openNeighbour, showDocuments } from "./documents.js";
import { byId } from "./dom.js";
import { contains, isEdu, isSatellite, spanOf, whole } from "./forest.js";
import { addEdge, addSignal, addToList, attach, moveSplit, splitEdu } from "./modes.js";
import { edit, notify, redo, undo } from "./session.js";
import { foldAround, isFolded, nextUnchecked, select, store, toggleFold, unchecked } from "./store.js";

const onSelection = (name, then) => edit(name, { span: spanOf(store.selection) }, then);

/** A unit's place down the page: EDUs at the even numbers, and the gaps between them at the odd. */
const lineOf = (unit) => (isEdu(unit) ? 2 * unit.first : 2 * unit.parts[0].last + 1);

function step(lines) {
  const { selection, forest } = store;
  const edge = lines > 0 ? selection.last : selection.first;
  const line = (isFolded(selection) ? 2 * edge : lineOf(selection)) + lines;
  const unit = line % 2 ? forest.gaps[(line - 1) / 2] : forest.edus[line / 2];
  if (unit) select(foldAround(unit) ?? unit);
}

/** Selects from the anchor to `unit`. */
export function extendTo(unit) {
  const anchor = store.anchor ?? whole(store.selection);
  select(store.forest.unit(Math.min(anchor.first, unit.first), Math.max(anchor.last, unit.last)), anchor);
}

function extend(by) {
  const { selection, forest } = store;
  const anchor = store.anchor ?? selection;
  const movesEnd = selection.last > anchor.last || (selection.first === anchor.first && by > 0);
  const edu = forest.edus[(movesEnd ? selection.last : selection.first) + by];
  if (edu) extendTo(edu);
}

function toParent() {
  const { parent } = whole(store.selection);
  if (parent) select(parent);
}

function toNucleus() {
  const { parts } = store.selection;
  if (parts.length) select(parts.find((part) => !isSatellite(part)) ?? parts[0]);
}

const isRightToLeft = () => store.document.direction === "rtl";

function goToUnchecked(by) {
  const unit = nextUnchecked(store.selection, by);
  return unit ? select(unit) : notify("Nothing is left to check. Press ] for the next document.");
}

async function accept() {
  const { selection, document } = store;
  // Enter on a choice that is still open can only move on.
  if (selection.range || (!isEdu(selection) && !selection.label)) {
    goToUnchecked(1);
    return notify(`Passed over a relation with no label. ${document.sides ? "Press 1 or 2" : "Type"} to give one.`);
  }
  await onSelection("accept", nextUnchecked);
  if (store.state.finished) notify("This document is finished. Press ] for the next one.");
}

/** The sentence of the selected EDU, or that which starts the second part of the selected relation. */
function acceptSentence() {
  const { selection, forest, document } = store;
  const starts = new Set(document.sentences);
  const opens = (index) => index === 0 || index === forest.edus.length || starts.has(forest.edus[index].start);
  let first = selection.parts[1]?.first ?? selection.first;
  let last = first;
  while (!opens(first)) first--;
  while (!opens(last + 1)) last++;
  const isInSentence = (unit) => !forest.edus.slice(unit.first + 1, unit.last + 1).some((edu) => opens(edu.first));
  const next = () => unchecked().find((unit) => unit.first > last && isInSentence(unit)) ?? unchecked()[0];
  return edit("accept_all", { span: [first, last] }, next);
}

function merge() {
  const { selection, forest } = store;
  const isLast = selection.first === forest.edus.length - 1;
  return edit("merge_edus", { after: selection.parts[0]?.last ?? (isLast ? selection.first - 1 : selection.first) });
}

function fold() {
  const node = whole(isEdu(store.selection) ? (store.selection.parent ?? store.selection) : store.selection);
  if (!isEdu(node) && !node.range && contains(node, store.selection)) toggleFold(node);
}

function signal() {
  const node = selectedRelation();
  if (!node?.label) return notify("A signal marks a relation. Select one that has a label.", "error");
  select(node);
  addSignal();
}

const swap = () => setNuclearity(selectedRelation()?.nuclearity === "NS" ? "SN" : "NS");
const isInner = () => !isEdu(store.selection);
const isUnit = () => !store.selection.range;

/** Under each title, commands with `keys` and `help`. One with a `name` has a button, which `enabled` may grey out. */
export const COMMANDS = {
  Move: [
    { keys: ["ArrowUp"], help: "The EDU or relation above", run: () => step(-1) },
    { keys: ["ArrowDown"], help: "The EDU or relation below", run: () => step(1) },
    { keys: ["ArrowLeft"], help: "Towards the root", run: () => (isRightToLeft() ? toNucleus() : toParent()) },
    { keys: ["ArrowRight"], help: "Into the nucleus", run: () => (isRightToLeft() ? toParent() : toNucleus()) },
    { keys: ["Shift+ArrowUp"], help: "Select a range upwards", run: () => extend(-1) },
    { keys: ["Shift+ArrowDown"], help: "Select a range downwards", run: () => extend(1) },
    { keys: ["."], help: "The next unchecked choice", run: () => goToUnchecked(1) },
    { keys: [","], help: "The previous unchecked choice", run: () => goToUnchecked(-1) },
    { keys: ["/"], help: "Search the text, labels and comments", run: () => byId("search").select() },
    { keys: ["Shift+O"], help: "List the documents", run: showDocuments },
    { keys: ["]"], help: "The next document", run: () => openNeighbour(1) },
    { keys: ["["], help: "The previous document", run: () => openNeighbour(-1) },
  ],
  Check: [
    { keys: ["Enter"], name: "Accept", help: "Accept, and go to the next unchecked choice", run: accept },
    { keys: ["Ctrl+Enter"], name: "Accept sentence", help: "Accept the whole sentence", run: acceptSentence },
    {
      keys: ["Shift+Enter"],
      name: "Accept subtree",
      help: "Accept the whole subtree",
      run: () => edit("accept_all", { span: spanOf(whole(store.selection)) }, nextUnchecked),
    },
    { keys: ["1…8"], help: "Take a suggestion" },
    { keys: ["a…z"], help: "Find a label by its name" },
  ],
  EDUs: [
    { keys: ["Shift+S"], name: "Split", help: "Split an EDU in two", run: splitEdu },
    {
      keys: ["Shift+J"],
      name: "Merge",
      help: "Merge an EDU with the next, or those on both sides of a relation",
      run: merge,
    },
  ],
  Tree: [
    { keys: ["Shift+N"], name: "Swap", help: "Swap nucleus and satellite", run: swap },
    { keys: ["Shift+M"], name: "Move split", help: "Divide a span at another place", run: moveSplit, enabled: isInner },
    { keys: ["Shift+A"], name: "Attach", help: "Attach a unit to another, as its satellite", run: attach },
    {
      keys: ["Shift+G"],
      name: "Group",
      help: "Make the selected range a subtree",
      run: () => onSelection("group"),
      enabled: isInner,
    },
    { keys: ["Shift+L"], name: "Add to list", help: "Add a unit to the list beside it", run: addToList },
    {
      keys: ["Shift+D", "Delete"],
      name: "Detach",
      help: "Remove a relation, and leave its parts loose",
      run: () => onSelection("detach"),
      enabled: isUnit,
    },
    {
      keys: ["Shift+R"],
      name: "Redraft",
      help: "Let the model join what is loose, and redo what is unchecked",
      run: () => edit("redraft", {}),
      enabled: () => store.document.has_model,
    },
  ],
  Marks: [
    { keys: ["Shift+W"], name: "Signal", help: "Mark the words that signal a relation", run: signal },
    { keys: ["Shift+E"], name: "Edge", help: "Add a secondary edge", run: addEdge, enabled: isUnit },
    { keys: ["Shift+C"], help: "Write a comment", run: () => byId("comment").focus(), enabled: isUnit },
  ],
  View: [
    { keys: ["Space"], name: "Fold", help: "Fold or unfold a subtree", run: fold },
    {
      keys: ["Shift+V"],
      name: "Diagram",
      help: "Hide or show the diagram",
      run: () => byId("diagram").toggleAttribute("hidden"),
    },
  ],
  General: [
    { keys: ["Ctrl+Z"], name: "Undo", help: "Undo", run: undo, enabled: () => store.state.can_undo },
    { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], name: "Redo", help: "Redo", run: redo, enabled: () => store.state.can_redo },
    { keys: ["?"], name: "Keys", help: "List the keys", run: () => byId("help").showModal() },
  ],
};
