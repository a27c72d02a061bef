// Building elements. Strings only ever become text nodes, so users' text stays text.

export const byId = (id) => document.getElementById(id);

const isContent = (child) => child || child === 0;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(isContent));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, ...children);

export const fill = (element, ...children) => element.replaceChildren(...children.flat().filter(isContent));

/** The names whose values are true, as a class attribute. */
export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

export const px = (length) => `${length}px`;

export const percent = (probability) => (probability < 0.01 ? "<1%" : `${Math.round(100 * probability)}%`);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
