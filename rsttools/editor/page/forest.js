// The server's flat lists as linked units. A unit is an EDU, a node, or a range that is no node yet.
// Each gap between two EDUs belongs to one relation, or to two neighbours that have none so far.

export const keyOf = ({ first, last }) => `${first}-${last}`;
export const spanOf = ({ first, last }) => [first, last];
export const isEdu = (unit) => unit.first === unit.last;
export const contains = (outer, inner) => outer.first <= inner.first && inner.last <= outer.last;
export const numbers = ({ first, last }) => (first === last ? `${first + 1}` : `${first + 1}–${last + 1}`);
export const nameOf = (unit) => `${isEdu(unit) ? "EDU" : "EDUs"} ${numbers(unit)}`;

/** Each points at the nucleus, as the text runs down the page. */
export const ARROWS = { NS: "↑", SN: "↓", NN: "⇅" };
export const NUCLEARITIES = { NS: "nucleus first", SN: "nucleus last", NN: "multinuclear" };

export const isSatellite = (unit) => unit.parent?.nuclearity[unit.parent.parts.indexOf(unit)] === "S";
export const isDone = (node) => Boolean(node.checked && node.label);
/** Whether a node is only a span, with nothing said about its parts. */
export const isOpen = (node) => !node.label && node.nuclearity === "NN";

/** The whole of a list, given one of the links between its members. */
export function whole(unit) {
  let top = unit;
  while (top.flat) top = top.parent;
  return top;
}

/** A node's children as the saved tree has them, so all the members of a list. */
export function members(node) {
  const found = [];
  const waiting = node.parts.toReversed();
  while (waiting.length) {
    const part = waiting.pop();
    if (part.flat) waiting.push(...part.parts.toReversed());
    else found.push(part);
  }
  return found;
}

/** The EDU that a unit comes down to. */
export function head(unit) {
  let nucleus = unit;
  while (!isEdu(nucleus)) nucleus = nucleus.parts.find((part) => !isSatellite(part)) ?? nucleus.parts[0];
  return nucleus;
}

export const parentsFirst = (a, b) => a.first - b.first || b.last - a.last;

export class Forest {
  constructor(state) {
    this.edus = state.edus.map((edu, index) => ({ ...edu, first: index, last: index, parts: [], height: 0 }));
    this.nodes = state.nodes.map((node) => ({ ...node, parts: [] })).sort(parentsFirst);
    this.roots = [];
    this.units = new Map();
    const open = [];
    for (const unit of [...this.nodes, ...this.edus].sort(parentsFirst)) {
      while (open.length && !contains(open.at(-1), unit)) open.pop();
      unit.parent = open.at(-1);
      (unit.parent?.parts ?? this.roots).push(unit);
      open.push(unit);
      this.units.set(keyOf(unit), unit);
    }
    this.gaps = [];
    this.addLooseGaps(this.roots, undefined);
    for (const node of this.nodes.toReversed()) {
      node.height = Math.max(...node.parts.map((part) => (part.flat ? part.height : part.height + 1)));
      if (node.parts.length === 2) this.gaps[node.parts[0].last] = node;
      else this.addLooseGaps(node.parts, node);
    }
  }

  addLooseGaps(parts, parent) {
    for (let index = 1; index < parts.length; index++) {
      const [left, right] = [parts[index - 1], parts[index]];
      this.gaps[left.last] = { first: left.first, last: right.last, parts: [left, right], parent, range: true };
    }
  }

  /** Any run of EDUs. If it is no node, its parts are the largest units inside it. */
  unit(first, last) {
    if (this.units.has(keyOf({ first, last }))) return this.units.get(keyOf({ first, last }));
    const range = { first, last, parts: [], range: true };
    for (let edu = first; edu <= last; edu = range.parts.at(-1).last + 1) {
      let part = this.edus[edu];
      while (part.parent && contains(range, part.parent)) part = part.parent;
      range.parts.push(part);
    }
    range.parent = range.parts[0].parent;
    while (range.parent && !contains(range.parent, range)) range.parent = range.parent.parent;
    return range;
  }

  eduAt(offset) {
    return this.edus.findLast((edu) => edu.start <= offset) ?? this.edus[0];
  }
}
