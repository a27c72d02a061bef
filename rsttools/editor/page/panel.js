// The panel beside the text: what is selected, its alternatives, its signals and secondary edges, and its comment.

import { findLabel, setNuclearity, suggestions } from "./choices.js";
import { button, byId, classes, fill, html, percent } from "./dom.js";
import { ARROWS, isEdu, keyOf, NUCLEARITIES, nameOf, numbers, spanOf, whole } from "./forest.js";
import { addSignal } from "./modes.js";
import { edit, enqueue, showSaved } from "./session.js";
import { isDisputed, offsetsOf, relationNamed, store, subscribe, textAt } from "./store.js";
import { markWords } from "./text.js";
import { showSuggestedSplits } from "./tree.js";

const comment = byId("comment");
const sameSpan = (a, b) => `${a}` === `${b}`;

const action = (run, attributes, ...children) => button({ ...attributes, onclick: () => enqueue(run) }, ...children);

function status(unit) {
  if (unit.range) return ["unchecked", "Not linked"];
  if (isDisputed(unit)) return ["unchecked", "Disputed"];
  if (!isEdu(unit) && !unit.label) return ["unchecked", "Needs a label"];
  if (unit.checked) return ["accepted", unit.checked_by ? `Accepted by ${unit.checked_by}` : "Accepted"];
  return ["unchecked", unit.probability && !isEdu(unit) ? `Unchecked, ${percent(unit.probability)} sure` : "Unchecked"];
}

function nuclearityButtons(unit) {
  const hasOne = unit.label || unit.nuclearity !== "NN";
  const one = ([nuclearity, name]) =>
    action(
      () => setNuclearity(nuclearity),
      { "aria-pressed": Boolean(hasOne) && unit.nuclearity === nuclearity },
      `${ARROWS[nuclearity]} ${name}`,
    );
  return html(
    "div",
    { class: "segmented", role: "group", "aria-label": "Nuclearity" },
    Object.entries(NUCLEARITIES).map(one),
  );
}

function advice(unit) {
  if (isDisputed(unit)) return "Press 1 or 2 to take a side, or type a label of your own.";
  return unit.parts.length > 2 ? "A multinuclear label makes these units one list." : "Type to find a label.";
}

function summary(unit) {
  const [kind, state] = status(unit);
  const heading = html(
    "div",
    { class: "heading" },
    html("h2", {}, nameOf(whole(unit))),
    html("span", { class: `badge ${kind}` }, state),
  );
  if (isEdu(unit)) return [heading, html("p", { class: "quiet" }, "Double-click a word to start a new EDU at it.")];
  return [
    heading,
    action(
      () => findLabel(""),
      { id: "label", title: "Choose another label" },
      html("bdi", {}, unit.label || (isDisputed(unit) ? "The annotators differ" : "Choose a relation…")),
    ),
    html("p", { id: "meaning" }, unit.label ? relationNamed(unit.label)?.meaning : advice(unit)),
    unit.parts.length === 2 && nuclearityButtons(unit),
  ];
}

function choiceRow({ digit, who, mark, name, excerpt, probability, meaning, isCurrent, take }) {
  return action(
    take,
    {
      class: classes({ choice: true, current: isCurrent, side: who }),
      title: meaning ?? undefined,
      "aria-keyshortcuts": digit,
    },
    html("kbd", {}, digit),
    who && html("bdi", { class: "who" }, who),
    mark && html("b", {}, mark),
    html("bdi", {}, name),
    excerpt && html("bdi", { class: "excerpt" }, excerpt),
    probability !== undefined && html("small", {}, percent(probability)),
  );
}

async function drawChoices() {
  const asked = store.choices;
  byId("choices").inert = true;
  const lists = suggestions(await asked);
  if (asked !== store.choices) return;
  fill(
    byId("choices"),
    lists.flatMap(([title, choices]) => [html("h3", {}, title), ...choices.map(choiceRow)]),
  );
  byId("choices").inert = false;
  const splits = lists.flatMap(([, choices]) => choices).filter((choice) => choice.after !== undefined);
  if (splits.length) showSuggestedSplits(new Map(splits.map(({ after, digit }) => [after, digit])));
}

function markRow(mark, kind, name, words, ...more) {
  const values = { kind, index: store.state[kind].indexOf(mark) };
  return html(
    "div",
    { class: classes({ mark: true, unchecked: !mark.checked }) },
    html(
      "span",
      {},
      html("bdi", {}, name),
      " ",
      html("bdi", { class: "quiet" }, words),
      mark.disputed && ` (only ${mark.checked_by})`,
    ),
    more,
    !mark.checked && action(() => edit("accept_mark", values), { "aria-label": `Accept ${name}` }, "Accept"),
    action(() => edit("remove_mark", values), { "aria-label": `Remove ${name}` }, "Remove"),
  );
}

function signalRow(signal) {
  const words = signal.tokens.map((token) => textAt(...token)).join(" ");
  return markRow(signal, "signals", signal.subtype || signal.type, words);
}

function edgeRows(edge) {
  const ends = [edge.source, edge.target].map(([first, last]) => numbers({ first, last }));
  const add = action(
    () => addSignal(edge.source, edge.target),
    { "aria-label": `Add a signal to ${edge.label}` },
    "Signal",
  );
  const isOwn = (signal) => sameSpan(signal.owner, edge.source) && sameSpan(signal.target, edge.target);
  const own = store.state.signals.filter(isOwn).map(signalRow);
  return [markRow(edge, "edges", edge.label, ends.join(" → "), add), html("div", { class: "nested" }, own)];
}

function drawMarks(unit) {
  const signals = store.state.signals.filter(({ owner }) => sameSpan(owner, spanOf(unit)));
  const own = signals.filter(({ target }) => !target);
  const edges = store.state.edges.filter(({ source, target }) =>
    [source, target].some((end) => sameSpan(end, spanOf(whole(unit)))),
  );
  fill(
    byId("marks"),
    own.length > 0 && [html("h3", {}, "Signals"), ...own.map(signalRow)],
    edges.length > 0 && [html("h3", {}, "Secondary edges"), ...edges.flatMap(edgeRows)],
  );
  markWords(
    "lit",
    signals.flatMap((signal) => signal.tokens),
  );
}

/** The unit whose comment is in the box. */
let commented;
/** Comments that could not be saved, by their unit's place. They come back into the box. */
const refused = new Map();
const placeOf = (unit) => `${store.number}:${offsetsOf(unit)}`;

function drawComment(unit) {
  const isTyping = document.activeElement === comment && commented && keyOf(commented) === keyOf(unit);
  byId("commenting").hidden = Boolean(unit.range);
  if (!isTyping) comment.value = refused.get(placeOf(unit)) ?? unit.comment ?? "";
  commented = { ...unit, place: placeOf(unit) };
}

comment.addEventListener("input", () => showSaved("Comment not saved yet"));
comment.addEventListener("blur", () => {
  const [{ place }, span, text] = [commented, spanOf(commented), comment.value];
  refused.delete(place);
  if (text === (commented.comment ?? "")) return showSaved("Saved");
  refused.set(place, text);
  enqueue(() => edit("comment", { span, text }, () => void refused.delete(place)));
});
addEventListener("beforeunload", (event) => {
  if (commented && comment.value.trim() !== (commented.comment ?? "")) event.preventDefault();
});

subscribe("selection", () => {
  fill(byId("summary"), summary(store.selection));
  drawMarks(store.selection);
  drawComment(whole(store.selection));
  drawChoices();
});
