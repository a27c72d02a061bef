// Choosing from a list by typing: a relation, or a kind of signal.

import { byId, fill, html } from "./dom.js";
import { enqueue } from "./session.js";

const SCATTERED = 3;
const dialog = byId("picker");
const input = byId("picker-input");
let all = [];
let shown = [];
let active = 0;

export const isPicking = () => dialog.open;

/** Lower is better: the whole name, the start of one of its words, any part of it, or its letters in order. */
function fit(name, typed) {
  const words = name.split(/[-_\s:]+/);
  if (name === typed) return 0;
  if (name.startsWith(typed) || words.some((word) => word.startsWith(typed))) return 1;
  if (name.includes(typed)) return 2;
  let at = 0;
  for (const letter of typed.replaceAll(" ", "")) {
    at = name.indexOf(letter, at) + 1;
    if (!at) return Infinity;
  }
  return SCATTERED;
}

function activate(index) {
  active = Math.max(0, Math.min(shown.length - 1, index));
  for (const [position, option] of [...byId("picker-options").children].entries()) {
    option.setAttribute("aria-selected", position === active);
  }
  byId(`option-${active}`)?.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-activedescendant", `option-${active}`);
  byId("picker-meaning").textContent = shown.length ? (shown[active].meaning ?? "") : "Nothing here has this name.";
}

function take(option) {
  dialog.close();
  return option.take();
}

function filter() {
  const typed = input.value.trim().toLowerCase();
  const fitted = all.map((option) => [fit(option.name.toLowerCase(), typed), option]);
  const worstShown = fitted.some(([rank]) => rank < SCATTERED) ? SCATTERED - 1 : SCATTERED;
  shown = fitted
    .filter(([rank]) => rank <= worstShown)
    .sort((a, b) => a[0] - b[0])
    .map(([, option]) => option);
  const row = (option, index) => {
    const events = {
      onclick: () => enqueue(() => take(option)),
      onmousemove: () => index === active || activate(index),
    };
    return html(
      "div",
      { id: `option-${index}`, role: "option", class: "choice", ...events },
      html("b", {}, option.mark),
      html("bdi", {}, option.name),
      html("small", {}, option.detail),
    );
  };
  fill(byId("picker-options"), shown.map(row));
  activate(0);
}

/** An option has a `name` and a function `take`, and may have a `mark`, a `detail` and a `meaning`. */
export function pick(title, options, typed = "") {
  all = options;
  byId("picker-title").textContent = title;
  input.value = typed;
  dialog.showModal();
  filter();
}

/** Also takes the keys that were typed while the picker was still waiting to open. */
export function pickerKey({ key }) {
  if (key === "Enter") return shown.length && take(shown[active]);
  if (key === "Escape") return dialog.close();
  if (key === "ArrowDown" || key === "ArrowUp") return activate(active + (key === "ArrowDown" ? 1 : -1));
  if (key === "Backspace") input.value = input.value.slice(0, -1);
  else if (key.length === 1) input.value += key;
  filter();
}

input.addEventListener("input", filter);
