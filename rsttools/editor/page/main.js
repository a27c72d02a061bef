// Puts the page together. The views draw in the order in which they are imported.

import "./text.js";
import "./tree.js";
import "./diagram.js";
import "./panel.js";
import "./mouse.js";
import { COMMANDS } from "./commands.js";
import { openFirst, showDocuments } from "./documents.js";
import { button, byId, fill, html } from "./dom.js";
import { run } from "./keyboard.js";
import { catchUp, enqueue } from "./session.js";
import { setMode, store, subscribe } from "./store.js";

const SYMBOLS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };
const shown = (key) => key.replace(/Arrow\w+/, (name) => SYMBOLS[name]);

function commandButton(command) {
  const [key] = command.keys;
  const onclick = () => enqueue(() => store.state && run(command));
  const element = button(
    {
      title: `${command.help} (${shown(key)})`,
      "aria-description": command.help,
      "aria-keyshortcuts": key.replace("Ctrl", "Control"),
      onclick,
    },
    command.name,
  );
  if (/^Shift\+.$/.test(key)) element.append(html("kbd", { "aria-hidden": true }, key.at(-1)));
  subscribe("selection", () => element.toggleAttribute("disabled", command.enabled ? !command.enabled() : false));
  return element;
}

function keyList([title, commands]) {
  const entry = ({ keys, help }) => [html("dt", {}, html("kbd", {}, shown(keys[0]))), html("dd", {}, help)];
  return html("section", {}, html("h3", {}, title), html("dl", {}, commands.flatMap(entry)));
}

for (const [title, commands] of Object.entries(COMMANDS)) {
  const buttons = commands.filter((command) => command.name).map(commandButton);
  if (["View", "General"].includes(title)) byId("general").append(...buttons);
  else if (buttons.length)
    byId("toolbar").append(html("span", { class: "buttons", role: "group", "aria-label": title }, buttons));
}
fill(byId("key-list"), Object.entries(COMMANDS).map(keyList));

byId("show-documents").addEventListener("click", () => enqueue(showDocuments));
byId("finish").addEventListener("click", () => enqueue(() => store.mode?.finish?.()));
byId("cancel").addEventListener("click", () => setMode(null));

// The keys go to the tree again once a button or a dialog has done its work.
const focusTree = () => byId("scroller").focus({ preventScroll: true });
document.addEventListener("click", ({ target }) => target.closest("button") && focusTree(), true);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => document.querySelector("dialog[open]") || focusTree());
}

addEventListener("focus", () => enqueue(catchUp));
focusTree();
enqueue(openFirst);
