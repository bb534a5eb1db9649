"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Contents

const menu = document.getElementById("menu");
const narrow = matchMedia("(max-width: 56rem)");
const fitMenu = () => (menu.open = !narrow.matches);
narrow.addEventListener("change", fitMenu);
fitMenu();

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
}
for (const link of all("nav a")) {
  link.addEventListener("click", () => {
    link.closest("details").open = true;
    fitMenu();
    reveal(link.hash);
  });
}
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("beforeprint", () => all(".section").forEach((section) => (section.open = true)));
reveal(location.hash);

// Sorting

const collator = new Intl.Collator("en", { numeric: true });

// The number that a cell starts with, or NaN. All cells of a column have the same unit.
function numberIn(text) {
  const found = text.replaceAll(",", "").match(/^[≥†<\s]*(-?(?:∞|[\d.]+(?:e[-+]?\d+)?))/);
  return found ? Number(found[1].replace("∞", "Infinity")) : NaN;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent;
    return { row, text, number: numberIn(text) };
  });
  // Words go after numbers and blanks after words, in both directions.
  const kind = ({ text, number }) => (text === "" ? 2 : Number.isNaN(number) ? 1 : 0);
  rows.sort(
    (a, b) => kind(a) - kind(b) || sign * (a.number - b.number || collator.compare(a.text, b.text)),
  );
  body.append(...rows.map(({ row }) => row));
}
for (const button of all("th button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}

// Hiding variants

const boxes = all("#variants input");
const hiding = document.head.appendChild(document.createElement("style"));
let hidden = new Set();

function hideVariants() {
  hidden = new Set(boxes.filter((box) => !box.checked).map((box) => Number(box.value)));
  const rules = [...hidden].map((number) => `[data-variants~="${number}"] { display: none; }`);
  hiding.textContent = rules.join("\n");
}
for (const box of boxes) box.addEventListener("change", hideVariants);
for (const button of all("#variants button")) {
  button.addEventListener("click", () => {
    for (const box of boxes) box.checked = button.value === "all";
    hideVariants();
  });
}
hideVariants(); // a browser may keep the boxes as they were before a reload

// The runs behind a point or a cell

const REACH = 14; // pixels
const MOST_POINTS = 3;
const panel = document.getElementById("runs");
const tip = document.getElementById("tip");

function runOf(key) {
  const values = data.runs[key].map((number) => data.texts[number]);
  return Object.fromEntries(data.fields.map((field, n) => [field, values[n]]));
}

// The visible points nearest to the pointer: several if they lie on top of each other.
function pointsAt(svg, points, event) {
  const box = svg.getBoundingClientRect();
  let least = REACH;
  let found = [];
  for (const [x, y, ...keys] of points) {
    const distance = Math.hypot(
      box.left + x * box.width - event.clientX,
      box.top + y * box.height - event.clientY,
    );
    if (distance > least || keys.some((key) => hidden.has(runOf(key).number))) continue;
    if (distance < least) [least, found] = [distance, []];
    if (!found.some((other) => `${other}` === `${keys}`)) found.push(keys);
  }
  return found;
}

function showRuns(points) {
  const keys = new Set(points.slice(0, MOST_POINTS).flat());
  const items = [...keys].map(runOf).map((run) => {
    const item = document.getElementById("run").content.cloneNode(true);
    const command = `${run.solve} ${run.instances} ${run.search}`;
    item.querySelector("strong").textContent = `Instance ${run.instance} of ${run.problem}`;
    item.querySelector("span").textContent = `${run.variant}: ${run.outcome}`;
    const code = item.querySelector("code");
    code.textContent = command;
    item.querySelector("button").addEventListener("click", async ({ target }) => {
      getSelection().selectAllChildren(code); // to copy by hand, if the browser refuses
      await navigator.clipboard?.writeText(command).then(
        () => (target.textContent = "Copied"),
        () => {},
      );
    });
    return item;
  });
  panel.querySelector("ul").replaceChildren(...items);
  const more = points.length - MOST_POINTS;
  panel.querySelector(".more").textContent = more > 0 ? `${more} more are drawn at this point.` : "";
  panel.hidden = false;
}

for (const figure of all("figure[data-name]")) {
  const points = data.points[figure.dataset.name];
  const svg = figure.querySelector("svg");
  if (!svg || !points.length) continue;
  svg.addEventListener("mousemove", (event) => {
    const found = pointsAt(svg, points, event);
    svg.style.cursor = found.length ? "pointer" : "";
    tip.hidden = !found.length;
    if (!found.length) return;
    const names = new Set(found.map(([key]) => runOf(key).instance));
    const more = names.size > 1 ? ` and ${names.size - 1} more` : "";
    tip.textContent = `instance ${[...names][0]}${more}`;
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY - 30}px`;
  });
  svg.addEventListener("mouseleave", () => (tip.hidden = true));
  svg.addEventListener("click", (event) => {
    const found = pointsAt(svg, points, event);
    tip.hidden = true;
    if (found.length) showRuns(found);
  });
}
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-run]")) showRuns([[target.dataset.run]]);
});
panel.querySelector(".close").addEventListener("click", () => (panel.hidden = true));
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") panel.hidden = true;
});
