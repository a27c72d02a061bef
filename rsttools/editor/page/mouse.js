// Clicks select, or name the target of an edit. Dragging a label or an EDU's number onto a unit attaches it there.

import { extendTo } from "./commands.js";
import { byId } from "./dom.js";
import { isEdu, keyOf, nameOf, spanOf, whole } from "./forest.js";
import { splitAfter, splitBefore } from "./modes.js";
import { edit, enqueue, notify } from "./session.js";
import { select, setMode, store, toggleFold } from "./store.js";

const LEAST_DRAG = 6;
const scroller = byId("scroller");

function unitAt(element) {
  const dataset = element?.closest("[data-first]")?.dataset;
  return dataset && store.forest.unit(Number(dataset.first), Number(dataset.last));
}

const wordAt = ({ dataset }) => dataset.start && [Number(dataset.start), Number(dataset.end)];

function click({ target, shiftKey, detail }) {
  const { mode } = store;
  const [unit, word] = [unitAt(target), wordAt(target)];
  const after = target.closest(".split-here")?.dataset.after;
  notify("");
  if (mode?.takeWord) return word && mode.takeWord(word);
  if (after) return splitAfter(Number(after));
  if (!unit) return;
  if (mode) return mode.takeUnit(unit);
  if (target.matches(".unfold")) return toggleFold(unit);
  if (shiftKey) return extendTo(unit);
  if (detail !== 2) return select(unit);
  if (word) return splitBefore(word[0]);
  if (!isEdu(unit) && !unit.range) toggleFold(whole(unit));
}

/** The unit that the button went down on, and where. */
let press = null;

function drag(event) {
  if (!press || (!press.isDragging && Math.hypot(event.x - press.x, event.y - press.y) < LEAST_DRAG)) return;
  const over = unitAt(event.target);
  const target = over && whole(over);
  if (press.isDragging && keyOf(target ?? {}) === keyOf(store.mode?.target ?? {})) return;
  if (!press.isDragging) select(press.unit);
  press.isDragging = true;
  setMode({ prompt: `Drop ${nameOf(press.unit)} on its nucleus, or with Shift on a list.`, target, isDragging: true });
}

function release(event) {
  const { unit, isDragging, element } = press ?? {};
  press = null;
  if (!element) return;
  if (!isDragging) return enqueue(() => click({ target: element, shiftKey: event.shiftKey, detail: event.detail }));
  const target = store.mode?.target;
  setMode(null);
  if (!target || keyOf(target) === keyOf(unit)) return;
  enqueue(() => edit(event.shiftKey ? "add_to_list" : "attach", { span: spanOf(unit), target: spanOf(target) }));
}

// Labels are redrawn often, so a click is told from its two halves, which need not be on the same element.
for (const pane of [byId("stage"), byId("diagram")]) {
  pane.addEventListener("mousedown", (event) => {
    if (event.button || !store.forest) return;
    // A drag whose release never reached the page is over.
    if (store.mode?.isDragging) setMode(null);
    const isHandle = !store.mode && event.target.closest(".chip:not(.loose), .number");
    press = { element: event.target, x: event.x, y: event.y, unit: isHandle && whole(unitAt(event.target)) };
    if (event.detail > 1 || event.shiftKey || !event.target.closest(".edu")) event.preventDefault();
    scroller.focus({ preventScroll: true });
  });
}
addEventListener("mousemove", (event) => press?.unit && drag(event));
addEventListener("mouseup", release);
