"use strict";
// Set first, so that the style folds the details only where a click can open them.
document.body.classList.add("scripted");

const table = document.getElementById("tables");
const filter = document.getElementById("filter");
const attention = document.getElementById("attention");
const headings = [...table.tHead.rows[0].cells];
const entries = [...table.tBodies];
const nameOf = (entry) => entry.rows[0].cells[0].textContent;

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const entry of entries) {
    const text = `${nameOf(entry)} ${entry.dataset.state}`.toLowerCase();
    entry.hidden =
      !words.every((word) => text.includes(word)) ||
      (attention.checked && entry.dataset.state === "ok");
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${entries.length}`;
}

function sortBy(column) {
  const before = headings[column].getAttribute("aria-sort");
  // Of a quantity, the greatest is what one looks for first.
  const ascending = before ? before === "descending" : column < 2;
  const value = (entry) => Number(entry.rows[0].cells[column].dataset.value);
  const compare =
    column === 0
      ? (a, b) => nameOf(a).localeCompare(nameOf(b), undefined, { numeric: true })
      : (a, b) => value(a) - value(b);
  entries.sort((a, b) => (ascending ? compare(a, b) : compare(b, a)));
  table.append(...entries);
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function toggle(entry) {
  const open = entry.classList.toggle("open");
  entry.querySelector("button").setAttribute("aria-expanded", String(open));
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
entries.forEach((entry) => entry.rows[0].addEventListener("click", () => toggle(entry)));
filter.addEventListener("input", applyFilter);
attention.addEventListener("change", applyFilter);
applyFilter();
if (entries.length === 1) {
  toggle(entries[0]);
}
