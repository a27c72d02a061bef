// The selection as the classic diagram: a line over each span, and an arc from each satellite to its nucleus.
// Subtrees are opened from the top for as long as there is room.

import { button, byId, classes, fill, html, px, svg } from "./dom.js";
import { head, isDone, isEdu, isOpen, isSatellite, members, numbers, whole } from "./forest.js";
import { isDisputed, store, subscribe, textOf } from "./store.js";

const NARROWEST_COLUMN = 128;
const WIDEST_COLUMN = 320;
const LEVEL = 38;
const TOP = 22;
const LINE_HEIGHT = 15;
const pane = byId("diagram");

/** A box is a unit with its place: `start` and `columns` count columns. */
function layOut(root, room, deepest) {
  const boxes = [{ unit: root, depth: 0, children: [] }];
  let columns = 1;
  for (const box of boxes) {
    const parts = members(box.unit);
    const fits = box.depth < deepest && columns + parts.length - 1 <= room;
    if (!parts.length || (box.depth && !fits)) continue;
    box.children = parts.slice(0, room).map((unit) => ({ unit, depth: box.depth + 1, children: [] }));
    box.leftOut = parts.length - box.children.length;
    columns += box.children.length - 1;
    boxes.push(...box.children);
  }
  for (const box of boxes.toReversed()) box.columns = box.children.reduce((sum, child) => sum + child.columns, 0) || 1;
  boxes[0].start = 0;
  for (const box of boxes) {
    let start = box.start;
    for (const child of box.children) {
      child.start = start;
      start += child.columns;
    }
  }
  return boxes;
}

function draw() {
  if (!store.selection || !pane.clientWidth) return;
  const { selection } = store;
  const root = whole(isEdu(selection) ? (selection.parent ?? selection) : selection);
  const room = pane.clientWidth - 24;
  const deepest = Math.floor((pane.clientHeight - TOP - 2 * LINE_HEIGHT) / LEVEL);
  const boxes = layOut(root, Math.max(2, Math.floor(room / NARROWEST_COLUMN)), deepest);
  const column = Math.min(WIDEST_COLUMN, room / boxes[0].columns);
  const margin = (pane.clientWidth - column * boxes[0].columns) / 2;
  const yOf = (box) => TOP + LEVEL * box.depth;
  const nucleiOf = (box) => box.children.filter((child) => box.unit.range || !isSatellite(child.unit));
  for (const box of boxes.toReversed()) {
    const nuclei = nucleiOf(box);
    box.x = nuclei.length ? (nuclei[0].x + nuclei.at(-1).x) / 2 : margin + column * (box.start + box.columns / 2);
  }

  const [lines, texts] = [[], []];
  const line = (d, name) => lines.push(svg("path", { d, class: name }));
  const place = (x, y, width) => ({ insetInlineStart: px(x - width / 2), top: px(y), width: px(width) });
  const link = (unit, name, style, ...content) =>
    texts.push(button({ class: name, style, tabindex: -1, "data-first": unit.first, "data-last": unit.last }, content));
  const label = (node, x, y) => {
    const name = classes({ label: true, unchecked: !isDone(node) });
    link(node, name, place(x, y, 170), html("bdi", {}, node.label || (isDisputed(node) ? "disputed" : "no label")));
  };
  for (const box of boxes) {
    const { unit, x, children } = box;
    const y = yOf(box);
    line(`M${margin + column * box.start + 6} ${y}h${column * box.columns - 12}`, unit === selection ? "selected" : "");
    const title = html("bdi", { dir: "ltr" }, numbers(unit), box.leftOut ? ` (${box.leftOut} more not drawn)` : "");
    if (!children.length) {
      const text = isEdu(unit) ? textOf(unit) : `… ${textOf(head(unit))} …`;
      const webkitLineClamp = Math.floor((pane.clientHeight - y - 4) / LINE_HEIGHT);
      link(
        unit,
        "leaf",
        { ...place(x, y + 3, column - 12), webkitLineClamp },
        html("span", {}, html("b", {}, title), " ", text),
      );
    } else if (!box.depth) link(unit, "span", place(x, y - 17, 220), title);
    if (unit.range) continue;
    const name = isDone(unit) ? "" : "unchecked";
    const nuclei = nucleiOf(box);
    for (const nucleus of isOpen(unit) ? [] : nuclei) line(`M${x} ${y}L${nucleus.x} ${y + LEVEL}`, name);
    if (nuclei.length > 1) label(unit, x, y + (isOpen(unit) ? 11 : LEVEL - 19));
    for (const satellite of nuclei.length ? children.filter((child) => !nuclei.includes(child)) : []) {
      const side = Math.sign(satellite.x - nuclei[0].x);
      const [to, base] = [nuclei[0].x + 6 * side, y + LEVEL - 1];
      const arrowhead = `m${3 * side} -7l${-3 * side} 7l${8 * side} -1`;
      line(
        `M${satellite.x} ${base}C${satellite.x - 20 * side} ${base - 20} ${to + 20 * side} ${base - 20} ${to} ${base}${arrowhead}`,
        name,
      );
      label(satellite.unit.parent, (satellite.x + to) / 2 + 4 * side, y + 4);
    }
  }
  pane.dir = store.document.direction;
  fill(pane, svg("svg", { "aria-hidden": true }, lines), texts);
}

subscribe("state", () => pane.classList.toggle("empty", !store.forest.nodes.length));
subscribe("selection", draw);
new ResizeObserver(draw).observe(pane);
