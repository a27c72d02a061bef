// What the page shows. Views subscribe to a topic, and redraw when it is published.

import { request } from "./api.js";
import { contains, Forest, isDone, isOpen, parentsFirst } from "./forest.js";

export const store = {
  number: 0,
  /** What no edit changes: the text, its words and layout, and the project's relations. */
  document: null,
  state: null,
  forest: null,
  selection: null,
  /** The end of a selected range that stays put as it is extended. */
  anchor: null,
  /** A promise of the alternatives to the selection. */
  choices: null,
  /** By their offsets in the text, which splitting and merging EDUs leaves as they are. */
  folded: new Set(),
  /** An edit that is waiting for its target. */
  mode: null,
};

const listeners = { document: [], state: [], layout: [], selection: [], mode: [] };

export const subscribe = (topic, listener) => listeners[topic].push(listener);

export function publish(...topics) {
  for (const listener of new Set(topics.flatMap((topic) => listeners[topic]))) listener();
}

export const offsetsOf = ({ first, last }) => [store.forest.edus[first].start, store.forest.edus[last].end];
export const textAt = (start, end) => store.document.characters.slice(start, end).join("");
export const textOf = (unit) => textAt(...offsetsOf(unit));
export const isFolded = (unit) => store.folded.size > 0 && store.folded.has(offsetsOf(unit).join());
export const isDisputed = (unit) => unit.disputed || (Boolean(store.document.sides) && isOpen(unit));
export const relationNamed = (label) => store.document.relations.find((relation) => relation.name === label);

/** The outermost folded node that hides a unit. */
export function foldAround(unit) {
  let found;
  for (let above = unit.parent; above && store.folded.size; above = above.parent) if (isFolded(above)) found = above;
  return found;
}

export function toggleFold(unit) {
  const key = offsetsOf(unit).join();
  if (!store.folded.delete(key)) store.folded.add(key);
  if (store.selection !== unit && contains(unit, store.selection)) setSelection(unit);
  publish("layout", "selection");
}

/** Returns whether anything had to be unfolded. */
export function unfoldAround(unit) {
  const before = store.folded.size;
  for (let above = unit.parent; above; above = above.parent) store.folded.delete(offsetsOf(above).join());
  return store.folded.size < before;
}

function setSelection(unit, anchor = null) {
  Object.assign(store, { selection: unit, anchor });
  const path = `documents/${store.number}/choices?first=${unit.first}&last=${unit.last}`;
  store.choices = request(path).catch(() => ({ labels: [], splits: [], boundaries: [], sides: [] }));
  return unfoldAround(unit);
}

export function select(unit, anchor) {
  if (setSelection(unit, anchor)) publish("layout", "selection");
  else publish("selection");
}

/** `choose` gives the unit to select. It is called with the old forest, once the new one is in place. */
export function setState(state, choose, ...topics) {
  const before = store.forest;
  Object.assign(store, { state, forest: new Forest(state), mode: null });
  setSelection(choose(before));
  publish(...topics, "state", "layout", "selection", "mode");
}

/** A word or a gap that the mode points at is brought out of its fold. */
export function setMode(mode) {
  store.mode = mode;
  const { edus } = store.forest ?? {};
  const shown = mode?.caret
    ? [store.forest.eduAt(mode.caret[0])]
    : mode?.gap >= 0
      ? edus.slice(mode.gap, mode.gap + 2)
      : [];
  if (shown.filter(unfoldAround).length) publish("layout");
  publish("mode");
}

/** Nodes come from the root down, and gaps that have no relation in the order of the text. */
function inTurn(...units) {
  const gapOf = ({ parts }) => ({ first: parts[0].last + 0.5, last: 0 });
  return parentsFirst(...units.map((unit) => (unit.range ? gapOf(unit) : unit)));
}

/** The units that need a person. In an adjudication, the boundaries come first. */
export function unchecked() {
  const { forest, state, document } = store;
  const disputed = forest.edus.filter((edu) => edu.disputed);
  if (disputed.length) return disputed;
  const nodes = forest.nodes.filter((node) => !isDone(node) && (document.sides || node.parts.length === 2));
  const loose = forest.gaps.filter((gap) => gap.range && (gap.parent ? !document.sides : !state.joined));
  const marks = [...state.signals, ...state.edges].filter((mark) => mark.disputed);
  const found = [...nodes, ...loose, ...marks.map((mark) => forest.unit(...mark.owner))];
  return found.length ? found.sort(inTurn) : forest.edus.filter((edu) => !edu.checked);
}

/** The next of them after `from`, or with a step of -1 the one before it. They wrap round. */
export function nextUnchecked(from, step = 1) {
  const units = step > 0 ? unchecked() : unchecked().reverse();
  return units.find((unit) => step * inTurn(unit, from) > 0) ?? units[0];
}
