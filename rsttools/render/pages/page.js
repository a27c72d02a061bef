// Users' text only ever goes through textContent.

const byId = (id) => document.getElementById(id);
const within = (row, outer) => +row.dataset.first >= +outer.dataset.first && +row.dataset.last <= +outer.dataset.last;
const textOf = (leaves) => leaves.map((leaf) => leaf.querySelector(".edu").textContent).join(" ");
const isFolded = (row) => row.querySelector(".fold")?.getAttribute("aria-expanded") === "false";

function leavesOf(row) {
  return [...row.parentElement.querySelectorAll(".leaf")].slice(+row.dataset.first, +row.dataset.last + 1);
}

function refresh(outline) {
  let folded = null;
  for (const row of outline.children) {
    row.hidden = folded !== null && within(row, folded);
    if (row.hidden || !row.classList.contains("inner")) continue;
    if (isFolded(row)) folded = row;
    // A folded span is summed up by its most nuclear units.
    const nuclei = isFolded(row) ? leavesOf(row).filter((leaf) => leaf.dataset.rank === row.dataset.rank) : [];
    row.querySelector(".preview").textContent = textOf(nuclei);
  }
}

function lightSignals(row) {
  for (const mark of document.querySelectorAll(".lit")) mark.classList.remove("lit");
  const own = row?.parentElement.querySelectorAll(`mark[data-nodes~="${row.dataset.first}-${row.dataset.last}"]`);
  for (const mark of own ?? []) mark.classList.add("lit");
}

function placeEdges(outline) {
  // All are measured before any is moved, so that the page is laid out once.
  const places = [...outline.querySelectorAll(".edge")].map((edge) => {
    const target = outline.children[edge.dataset.row];
    return [edge, target.hidden, edge.parentElement.offsetTop, target.offsetTop];
  });
  for (const [edge, hidden, from, to] of places) {
    edge.hidden = hidden;
    edge.classList.toggle("upward", to < from);
    Object.assign(edge.style, { top: `${Math.min(from, to) + 12}px`, height: `${Math.abs(to - from)}px` });
  }
}

function select(row) {
  lightSignals(row);
  for (const other of document.querySelectorAll(".selected")) other.classList.remove("selected");
  const reader = byId("reader");
  reader.hidden = row === null;
  if (row === null) return;
  for (const other of row.parentElement.children) other.classList.toggle("selected", within(other, row));
  const unit = row.classList.contains("leaf") ? "EDU " : "EDUs ";
  reader.querySelector("h2").textContent = unit + row.querySelector(".span").textContent;
  reader.querySelector("p").textContent = textOf(leavesOf(row));
  reader.querySelector("p").dir = row.parentElement.dir;
}

function foldAll(folded) {
  const outline = document.querySelector(".outline");
  for (const button of outline.querySelectorAll(".fold")) {
    button.setAttribute("aria-expanded", !folded || button.parentElement === outline.firstElementChild);
  }
  refresh(outline);
}

function summarize() {
  const slider = byId("detail");
  const outline = document.querySelector(".outline");
  for (const row of outline.children) row.classList.toggle("dropped", +row.dataset.rank > +slider.value);
  const kept = [...outline.querySelectorAll(".leaf:not(.dropped)")];
  const total = outline.querySelectorAll(".leaf").length;
  byId("kept").textContent = `${kept.length} of ${total} EDU${total === 1 ? "" : "s"}`;
  Object.assign(byId("summary"), { hidden: kept.length === total, textContent: textOf(kept), dir: outline.dir });
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".fold")) {
    target.setAttribute("aria-expanded", isFolded(target.parentElement));
    refresh(target.closest(".outline"));
  } else if (target.matches(".span")) select(target.parentElement);
  else if (target.matches(".secondary")) select(target.closest(".outline").children[target.dataset.row]);
  else if (target.id === "close") select(null);
  else if (target.id === "fold-all" || target.id === "unfold-all") foldAll(target.id === "fold-all");
});

document.addEventListener("mouseover", ({ target }) =>
  lightSignals(target.closest(".row") ?? document.querySelector(".selected")),
);

const resized = new ResizeObserver((entries) => {
  for (const entry of entries) placeEdges(entry.target);
});
for (const outline of document.querySelectorAll(".outline")) resized.observe(outline);

if (byId("detail")) {
  const deepest = [...document.querySelectorAll(".leaf")].reduce((most, leaf) => Math.max(most, leaf.dataset.rank), 0);
  Object.assign(byId("detail"), { max: deepest, value: deepest, disabled: deepest === 0, oninput: summarize });
  summarize();
}
