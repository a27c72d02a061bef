// The tree beside the text. A relation's label stands level with the gap between its two parts, so labels never collide.
// Only what is in or near the window is drawn.

import { button, byId, classes, fill, html, px, svg } from "./dom.js";
import {
  ARROWS,
  contains,
  head,
  isDone,
  isEdu,
  isOpen,
  isSatellite,
  members,
  NUCLEARITIES,
  nameOf,
  whole,
} from "./forest.js";
import { foldAround, isDisputed, isFolded, relationNamed, store, subscribe } from "./store.js";
import { rows } from "./text.js";

const WIDEST_LABEL = 222;
const WIDEST_STEP = 15;
const HALF_LINE = 15;
const OFF_SCREEN = 400;
const scroller = byId("scroller");

/** Each row's top and bottom. A hidden row has those of the row that stands for its fold. */
let places = [];
let treeWidth = 0;
let drawnAt = 0;
/** The digit that takes each suggested split, by the EDU that it follows. */
let digits = new Map();

function measure() {
  if (!store.forest) return;
  const placeOf = (row) => [row.offsetTop, row.offsetTop + row.offsetHeight];
  places = rows.map((row, index) => placeOf(row.hidden ? rows[head(foldAround(store.forest.edus[index])).first] : row));
  treeWidth = Number.parseFloat(getComputedStyle(byId("rows")).paddingInlineStart);
}

const gapY = (after) => (places[after][1] + places[after + 1][0]) / 2;
const isLeaf = (unit) => isEdu(unit) || isFolded(unit);

function yOf(unit) {
  if (isLeaf(unit)) return places[unit.first][0] + HALF_LINE;
  return gapY(unit.parts[(unit.parts.length - 1) >> 1].last);
}

/** From a node's height to its distance from the window's edge. In a deep tree, the upper levels stand closer. */
function horizontalScale() {
  const room = treeWidth - Math.min(WIDEST_LABEL, 0.6 * treeWidth) - 12;
  const tallest = store.forest.roots.reduce((most, root) => Math.max(most, root.height), 2);
  const shrink = (height) => Math.log(1 + (height - 1) / 12);
  const scale = room / shrink(tallest);
  return (height) => 12 + room - Math.min(WIDEST_STEP * (height - 1), scale * shrink(height));
}

function branches(nodes, xOf) {
  const paths = new Map();
  const selection = whole(store.selection);
  for (const node of nodes) {
    const [x, y] = [xOf(whole(node).height), yOf(node)];
    for (const part of node.parts) {
      const end = isLeaf(part) ? treeWidth : xOf(whole(part).height);
      const name = classes({
        satellite: isSatellite(part) || isOpen(node),
        unchecked: !isDone(node),
        selected: whole(node) === selection,
      });
      const bend = Math.sign(yOf(part) - y) * Math.min(5, end - x);
      const path = `M${x} ${y}V${yOf(part) - bend}q0 ${bend} ${Math.abs(bend)} ${bend}H${end}`;
      paths.set(name, (paths.get(name) ?? "") + path);
    }
  }
  return [...paths].sort().map(([name, d]) => svg("path", { class: name, d }));
}

function edgeArcs() {
  const x = byId("stage").clientWidth - 34;
  return store.state.edges.map((edge) => {
    const ends = [edge.source, edge.target].map((span) => store.forest.unit(...span));
    const [from, to] = ends.map((unit) => yOf(foldAround(unit) ?? unit));
    const reach = x + Math.min(40, 18 + Math.abs(to - from) / 12);
    const d = `M${x} ${from}C${reach} ${from} ${reach} ${to} ${x} ${to}m6 -4l-6 4l6 4`;
    return svg("path", {
      class: classes({ edge: true, unchecked: !edge.checked, selected: ends.includes(store.selection) }),
      d,
    });
  });
}

function chip(unit, xOf) {
  const { label, nuclearity, range } = unit;
  const status = isDone(unit) ? "accepted" : "unchecked";
  const isSelected = unit.first === store.selection.first && unit.last === store.selection.last;
  const left = range ? treeWidth - 60 : xOf(whole(unit).height) + 5;
  const missing = isDisputed(unit) ? "disputed" : "no label";
  return button(
    {
      class: classes({
        chip: true,
        [status]: true,
        loose: range,
        open: !range && !label,
        optional: range && !unit.parent && store.state.joined,
        selected: isSelected,
        commented: unit.comment,
      }),
      tabindex: -1,
      "data-first": unit.first,
      "data-last": unit.last,
      "aria-label": `${nameOf(unit)}: ${label ? `${label}, ${NUCLEARITIES[nuclearity]}, ${status}` : "no relation yet"}`,
      title: relationNamed(label)?.meaning ?? undefined,
      style: { top: px(gapY(unit.parts[0].last)), insetInlineStart: px(left), maxWidth: px(treeWidth - left) },
    },
    range ? "+" : [!isOpen(unit) && html("b", {}, ARROWS[nuclearity]), html("bdi", {}, label || missing)],
  );
}

/** In the margin, at each other gap of the selected node. */
function splitButton(after) {
  const digit = digits.get(after);
  const name = classes({ "split-here": true, suggested: digit });
  const attributes = { class: name, tabindex: -1, "data-after": after, style: { top: px(gapY(after)) } };
  return button(attributes, html("span", {}, "Split here"), digit && html("kbd", {}, digit));
}

function band(unit, name) {
  const [top, bottom] = [places[unit.first][0], places[unit.last][1]];
  const role = ["nucleus", "satellite"].includes(name) && html("span", {}, name);
  return html("div", { class: `band ${name}`, style: { top: px(top), height: px(bottom - top) } }, role);
}

function bands() {
  const { selection, mode } = store;
  const node = whole(selection);
  const hasRoles = !isLeaf(node) && !node.range && !isOpen(node);
  const own = hasRoles ? members(node).map((part) => band(part, isSatellite(part) ? "satellite" : "nucleus")) : [];
  const plain = isLeaf(node) || node.parts.length > 2 ? [node] : node.parts;
  return [
    ...(hasRoles ? own : plain.map((part) => band(part, "plain"))),
    mode?.target && band(mode.target, "target"),
    mode?.gap >= 0 && html("div", { class: "band cut", style: { top: px(gapY(mode.gap)) } }),
  ];
}

function draw() {
  if (!store.forest) return;
  const { forest, selection } = store;
  drawnAt = scroller.scrollTop;
  const isNear = (top, bottom) => bottom > drawnAt - OFF_SCREEN && top < drawnAt + scroller.clientHeight + OFF_SCREEN;
  const xOf = horizontalScale();
  const isShown = (node) => isNear(places[node.first][0], places[node.last][1]) && !isFolded(node) && !foldAround(node);
  const gaps = [...forest.gaps.keys()].filter(
    (after) => isNear(gapY(after), gapY(after)) && isShown(forest.gaps[after]),
  );
  const isSplittable = (after) =>
    !selection.range && contains(selection, { first: after, last: after + 1 }) && forest.gaps[after] !== selection;
  const [chips, highlights] = [gaps.map((after) => chip(forest.gaps[after], xOf)), bands()];
  fill(byId("branches"), branches(forest.nodes.filter(isShown), xOf), edgeArcs());
  fill(byId("chips"), chips, gaps.filter(isSplittable).map(splitButton));
  fill(byId("bands"), highlights);
}

/** Scrolls no further than it takes to show a place with some text around it. */
function reveal(y) {
  const margin = Math.min(110, scroller.clientHeight / 3);
  const isInView = y > scroller.scrollTop + margin && y < scroller.scrollTop + scroller.clientHeight - margin;
  if (!isInView) scroller.scrollTop = y - scroller.clientHeight / 2;
}

export function showSuggestedSplits(suggested) {
  digits = suggested;
  draw();
}

subscribe("layout", measure);
subscribe("selection", () => {
  digits = new Map();
  reveal(yOf(store.selection));
  draw();
});
subscribe("mode", () => {
  const { target, gap } = store.mode ?? {};
  if (target && !store.mode.isDragging) reveal(yOf(foldAround(target) ?? target));
  if (gap >= 0) reveal(gapY(gap));
  draw();
});

scroller.addEventListener("scroll", () => Math.abs(scroller.scrollTop - drawnAt) > OFF_SCREEN / 2 && draw());
const resized = new ResizeObserver(() => {
  measure();
  draw();
});
resized.observe(scroller);
