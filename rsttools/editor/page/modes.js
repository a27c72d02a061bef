// Edits that wait for a target. Arrows move it and Enter takes it, or a click names it at once.
//
// A mode has a `prompt`; what to highlight, as a `target` unit, a `gap`, a `caret` or `words`; and the functions
// `move(step)`, `finish()` and, for clicks, `takeUnit(unit)` or `takeWord(offsets)`.

import { byId } from "./dom.js";
import { contains, isEdu, nameOf, numbers, spanOf, whole } from "./forest.js";
import { pick } from "./picker.js";
import { edit, notify } from "./session.js";
import { offsetsOf, setMode, store, subscribe, textAt } from "./store.js";
import { markWords, wordElements, wordsIn } from "./text.js";

function chooseAmong(candidates, start, shown, mode) {
  let index = Math.max(0, start);
  const show = () => setMode({ ...mode, ...shown(candidates[index]), move, finish });
  const finish = () => mode.take(candidates[index]);
  function move(step) {
    index = Math.max(0, Math.min(candidates.length - 1, index + step));
    show();
  }
  show();
}

export const splitBefore = (offset) => edit("split_edu", { offset });

export async function splitEdu() {
  const { selection } = store;
  const words = wordsIn(...offsetsOf(selection)).filter(([start]) => store.forest.eduAt(start).start !== start);
  if (!words.length) return notify(`${nameOf(selection)} has no more words to part.`, "error");
  const [likeliest] = (await store.choices).boundaries;
  const start = words.findIndex(([offset]) => offset === likeliest?.offset);
  const take = ([offset]) => splitBefore(offset);
  const prompt = "Choose the word that starts the new EDU.";
  chooseAmong(words, start, (caret) => ({ caret }), { prompt, take, takeWord: take });
}

export const splitAfter = (after) => edit("move_split", { span: spanOf(store.selection), after });

export function moveSplit() {
  const { first, last, parts } = store.selection;
  const gaps = Array.from({ length: last - first }, (_, index) => first + index);
  const prompt = `Choose the EDU that starts the second part of ${numbers(store.selection)}.`;
  const takeUnit = (unit) => splitAfter(isEdu(unit) ? unit.first - 1 : unit.parts[0].last);
  chooseAmong(gaps, parts[0].last - first, (gap) => ({ gap }), { prompt, take: splitAfter, takeUnit });
}

/** The units that end just before `unit`, and those that start just after it, in the order of their far ends. */
function neighbours(unit) {
  const { edus } = store.forest;
  const chain = (edu, touches) => {
    const found = [];
    for (let above = edu; above && touches(above); above = above.parent) if (!above.flat) found.push(above);
    return found;
  };
  const before = chain(edus[unit.first - 1], (above) => above.last <= unit.last);
  const after = chain(edus[unit.last + 1], (above) => above.first >= unit.first);
  const isNew = (other) => other !== unit.parent;
  return [before.filter(isNew).reverse(), after.filter(isNew)];
}

function chooseNeighbour(name, prompt, accepts, noneFound) {
  const unit = whole(store.selection);
  const [before, after] = neighbours(unit).map((side) => side.filter(accepts));
  if (!before.length && !after.length) return notify(noneFound, "error");
  const take = (target) => edit(name, { span: spanOf(unit), target: spanOf(whole(target)) });
  const shown = (target) => ({ target: without(target, unit) });
  chooseAmong([...before, ...after], before.length - 1, shown, { prompt, take, takeUnit: take });
}

/** What is left of a target that holds the unit at one of its ends. */
function without(target, unit) {
  if (!contains(target, unit)) return target;
  const { forest } = store;
  return target.first === unit.first
    ? forest.unit(unit.last + 1, target.last)
    : forest.unit(target.first, unit.first - 1);
}

export function attach() {
  const name = nameOf(whole(store.selection));
  chooseNeighbour("attach", `Choose the nucleus of ${name}.`, () => true, `There is nothing beside ${name}.`);
}

export function addToList() {
  const name = nameOf(whole(store.selection));
  const noneFound = `There is no list beside ${name}. To start one, select its members and type a multinuclear label.`;
  const isList = (unit) => unit.label && unit.nuclearity === "NN";
  chooseNeighbour("add_to_list", `Choose the list for ${name}.`, isList, noneFound);
}

export function addEdge() {
  const source = whole(store.selection);
  const { edus, gaps } = store.forest;
  const units = edus.flatMap((edu, index) => [edu, gaps[index]]).filter((unit) => unit && !unit.range && !unit.flat);
  const take = (target) => {
    const values = { span: spanOf(source), target: spanOf(whole(target)) };
    const relations = new Map(store.document.relations.map((relation) => [relation.name, relation.meaning]));
    const option = ([name, meaning]) => ({ name, meaning, take: () => edit("add_edge", { ...values, label: name }) });
    setMode(null);
    pick(`Secondary edge from ${numbers(source)} to ${numbers(whole(target))}`, [...relations].map(option));
  };
  const prompt = `Choose the unit that the secondary edge from ${numbers(source)} points at.`;
  chooseAmong(units, units.indexOf(source), (target) => ({ target }), { prompt, take, takeUnit: take });
}

/** For the selected relation, or for the secondary edge from `span` to `target`. */
export function addSignal(span = spanOf(store.selection), target = null) {
  const all = wordsIn(0, store.document.characters.length);
  const chosen = new Map();
  const { selection } = store;
  const [opening] = offsetsOf(selection.nuclearity === "SN" ? selection : (selection.parts[1] ?? selection));
  let index = all.findIndex(([, end]) => end > opening);
  const prompt = "Click the signal's words, or mark each with Space.";
  const show = () =>
    setMode({ prompt, caret: all[index], words: [...chosen.values()], move, toggle, takeWord, finish });
  const toggle = () => takeWord(all[index]);
  function move(step) {
    index = Math.max(0, Math.min(all.length - 1, index + step));
    show();
  }
  function takeWord(word) {
    index = all.findIndex(([, end]) => end > word[0]);
    if (!chosen.delete(word[0])) chosen.set(word[0], word);
    show();
  }
  function finish() {
    const tokens = [...chosen.values()].sort((a, b) => a[0] - b[0]);
    const kinds = store.document.signal_types.filter(([type]) => type !== (target ? "dm" : "orphan"));
    const option = ([type, subtype]) => ({
      name: type === subtype ? type : `${type}: ${subtype}`,
      detail: ["dm", "orphan"].includes(type) ? "a connective" : "",
      take: () => edit("add_signal", { span, target, type, subtype, tokens }),
    });
    setMode(null);
    pick(`Kind of signal: ${tokens.map((word) => textAt(...word)).join(" ") || "no words"}`, kinds.map(option));
  }
  show();
}

subscribe("mode", () => {
  const { mode } = store;
  byId("prompt").hidden = !mode;
  byId("prompt-text").textContent = mode?.prompt ?? "";
  byId("stage").classList.toggle("choosing-words", Boolean(mode?.takeWord));
  markWords("caret", mode?.caret ? [mode.caret] : []);
  markWords("chosen", mode?.words ?? []);
  if (mode?.caret) wordElements([mode.caret])[0]?.scrollIntoView({ block: "nearest" });
});
