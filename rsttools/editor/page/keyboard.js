// From keys to commands. Small letters always look for a label, so a command's letter needs Shift.

import { findLabel, takeSuggestion } from "./choices.js";
import { COMMANDS } from "./commands.js";
import { byId } from "./dom.js";
import { isPicking, pickerKey } from "./picker.js";
import { findNext } from "./search.js";
import { enqueue, isBusy, notify } from "./session.js";
import { setMode, store } from "./store.js";

const BY_KEY = new Map(
  Object.values(COMMANDS)
    .flat()
    .flatMap((command) => command.keys.map((key) => [key, command])),
);
const STEPS = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -1, ArrowRight: 1 };

const isLetter = (key) => /^\p{L}$/u.test(key);

/** Such as `Ctrl+Shift+Z`. A letter of another alphabet counts as the Latin one on its key. */
function nameOfKey({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  const isSymbol = key.length === 1 && key !== " " && !isLetter(key);
  if (isSymbol && (altKey || !(ctrlKey || metaKey))) return key;
  const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace("Key", "");
  const name = isLetter(key) ? letter : key.replace(" ", "Space");
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

export function run(command) {
  if (store.mode) setMode(null);
  if (command.enabled && !command.enabled())
    return notify(`${command.name ?? command.help}: not possible here.`, "error");
  return command.run();
}

function modeKey({ key, shiftKey }) {
  const { mode } = store;
  const isMirrored = store.document.direction === "rtl" && /Left|Right/.test(key);
  if (key in STEPS) return mode.move?.(STEPS[key] * (isMirrored ? -1 : 1) * (shiftKey ? 5 : 1));
  if (key === "Enter") return mode.finish?.();
  if (key === " ") return mode.toggle?.();
  if (key === "Escape") return setMode(null);
}

const isTyping = (event) => isLetter(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey;

function dispatch(event) {
  if (isPicking()) return pickerKey(event);
  if (!store.state) return;
  notify("");
  if (store.mode) return modeKey(event);
  const command = BY_KEY.get(nameOfKey(event));
  if (command) return run(command);
  if (/^\d$/.test(event.key)) return takeSuggestion(event.key);
  if (isTyping(event)) return findLabel(event.key);
}

/** Returns whether the key was taken from the field. */
function fieldKey({ key, target, shiftKey }) {
  if (target.id === "search" && key === "Enter") findNext(shiftKey ? -1 : 1);
  else if (key === "Escape" || (key === "Enter" && !shiftKey)) byId("scroller").focus();
  else return false;
  return true;
}

function isOurs(event) {
  const { key, target } = event;
  if (isPicking()) return isBusy() || ["Enter", "ArrowUp", "ArrowDown"].includes(key);
  if (target.closest("dialog[open]") || (target.matches("button") && ["Enter", " "].includes(key))) return false;
  const name = nameOfKey(event);
  return BY_KEY.has(name) || isTyping(event) || /^(.|Escape|Backspace|Shift\+Arrow.*)$/.test(name);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.target.matches("#search, #comment")) {
    if (fieldKey(event)) event.preventDefault();
  } else if (isOurs(event)) {
    event.preventDefault();
    enqueue(() => dispatch(event));
  }
});
