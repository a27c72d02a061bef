// The alternatives to the selected choice: the model's suggestions, two annotators' choices, or any label by its name.

import { percent } from "./dom.js";
import { ARROWS, isEdu, NUCLEARITIES, numbers, spanOf } from "./forest.js";
import { splitAfter, splitBefore } from "./modes.js";
import { pick } from "./picker.js";
import { edit, notify } from "./session.js";
import { nextUnchecked, offsetsOf, relationNamed, store, textAt, textOf } from "./store.js";

const LABELS_SUGGESTED = 5;
const EXCERPT = 60;

const relabel = (span, { label, nuclearity }) => edit("relabel", { span, label, nuclearity });

/** An EDU stands for the relation that it is a part of. */
export function selectedRelation() {
  const { selection, forest } = store;
  return isEdu(selection) ? (selection.parent ?? forest.gaps[selection.first - 1] ?? forest.gaps[0]) : selection;
}

const partsAt = ({ first, last }, after) =>
  `${numbers({ first, last: after })} | ${numbers({ first: after + 1, last })}`;

function labelChoice(choice) {
  const { selection } = store;
  return {
    ...choice,
    mark: ARROWS[choice.nuclearity],
    name: choice.label,
    meaning: relationNamed(choice.label)?.meaning,
    isCurrent: choice.label === selection.label && choice.nuclearity === selection.nuclearity,
    take: () => relabel(spanOf(selection), choice),
  };
}

function splitChoice(choice) {
  const { selection, forest } = store;
  return {
    ...choice,
    name: partsAt(selection, choice.after),
    excerpt: textOf(forest.edus[choice.after + 1]).slice(0, EXCERPT),
    isCurrent: forest.gaps[choice.after] === selection,
    take: () => splitAfter(choice.after),
  };
}

function boundaryChoice(choice) {
  const end = Math.min(choice.offset + EXCERPT, offsetsOf(store.selection)[1]);
  return { ...choice, name: textAt(choice.offset, end), take: () => splitBefore(choice.offset) };
}

function sideChoice(choice, side, both) {
  const { selection, document } = store;
  const common = { who: document.sides[side], take: () => edit("take", { span: spanOf(selection), side }, nextFrom) };
  if (choice.marks)
    return { ...common, name: choice.marks.join("; ") || `Without what only ${document.sides[1 - side]} has here` };
  if (isEdu(selection)) return { ...common, name: choice.boundary ? "A new EDU starts here" : "No boundary here" };
  if (choice.after === null) return { ...common, name: "No relation here" };
  const [first, last] = choice.span;
  const isElsewhere = first !== selection.first || last !== selection.last;
  return {
    ...common,
    after: choice.after,
    mark: ARROWS[choice.nuclearity],
    name: choice.label || "no label",
    meaning: relationNamed(choice.label)?.meaning,
    excerpt: [
      partsAt(selection, choice.after),
      NUCLEARITIES[choice.nuclearity],
      isElsewhere && `as ${partsAt({ first, last }, choice.after)} in that tree`,
      both.some((own) => own.flat === !choice.flat) &&
        (choice.flat ? "one node with the relation above" : "a subtree of its own"),
    ]
      .filter(Boolean)
      .join(", "),
  };
}

/** After a boundary is settled, the EDUs' numbers may have moved. */
const nextFrom = (unit) => nextUnchecked(isEdu(unit) ? { first: -1, last: -1 } : unit);

/** Lists of suggestions under their titles. Each suggestion has the digit that takes it. */
export function suggestions({ labels, splits, boundaries, sides }) {
  const numbered = (choices, first) => choices.map((choice, index) => ({ ...choice, digit: `${first + index}` }));
  return [
    ["The annotators' choices", numbered(sides.map(sideChoice), 1)],
    ["Likely relations", numbered(labels.slice(0, LABELS_SUGGESTED).map(labelChoice), 1)],
    ["Likely splits", numbered(splits.map(splitChoice), LABELS_SUGGESTED + 1)],
    ["An EDU may also start at", numbered(boundaries.map(boundaryChoice), 1)],
  ].filter(([, choices]) => choices.length);
}

export async function takeSuggestion(digit) {
  const all = suggestions(await store.choices).flatMap(([, choices]) => choices);
  const found = all.find((choice) => choice.digit === digit);
  return found ? found.take() : notify(`There is no suggestion ${digit} here.`, "error");
}

/** Lists the project's relations, in each nuclearity that they allow or in the one given, the likeliest first. */
export async function findLabel(typed, only) {
  const node = selectedRelation();
  if (!node) return notify("A relation needs two EDUs. Split this one first.", "error");
  const ranked = node === store.selection ? (await store.choices).labels : [];
  const directions = node.nuclearity === "SN" ? ["SN", "NS"] : ["NS", "SN"];
  const option = ({ name, meaning }, nuclearity) => {
    const probability = ranked.find((choice) => choice.label === name && choice.nuclearity === nuclearity)?.probability;
    const detail = `${NUCLEARITIES[nuclearity]}${probability >= 0.01 ? `, ${percent(probability)}` : ""}`;
    const take = () => relabel(spanOf(node), { label: name, nuclearity });
    return { name, meaning, nuclearity, detail, take, mark: ARROWS[nuclearity], probability: probability ?? 0 };
  };
  const options = store.document.relations
    .flatMap((relation) => (relation.multinuclear ? ["NN"] : directions).map((order) => option(relation, order)))
    .filter(({ nuclearity }) => !only || nuclearity === only)
    .sort((a, b) => b.probability - a.probability);
  pick(`Relation of ${numbers(node)}`, options, typed);
}

/** A label that does not allow the new nuclearity has to change with it. */
export function setNuclearity(nuclearity) {
  const node = selectedRelation();
  const multinuclear = nuclearity === "NN";
  const allows = (relation) => relation.name === node.label && relation.multinuclear === multinuclear;
  const isSwap = node && !multinuclear && (!node.label || node.nuclearity !== "NN");
  const keepsLabel = isSwap || (node && store.document.relations.some(allows));
  return keepsLabel ? relabel(spanOf(node), { label: node.label ?? "", nuclearity }) : findLabel("", nuclearity);
}
