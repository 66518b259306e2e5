// The filters and the open cell live in the address, so that any view can be linked to.
const form = document.getElementById("filters");
const grids = [...document.querySelectorAll(".grid")];
const chipsIn = (node) => [...node.querySelectorAll("a.chip:not([hidden])")];
const allChips = chipsIn(document);
const AXES = ["framework", "cuda", "gpu"];
let openCell = null;
let afterBack = null; // what waits for our own step back in the history

function filters() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
}

// A cell with driver `any` goes with every driver that should run it.
function suitsDriver(cell, driver) {
  const [oldest, newest] = cell.branches ?? [Infinity];
  const branch = parseInt(driver);
  if (cell.driver !== "any" || !branch) return cell.driver === String(branch || driver);
  return cell.proven?.includes(branch) || (oldest <= branch && branch <= (newest ?? Infinity));
}

function searched(asked) {
  const text = (asked.get("search") ?? "").toLowerCase();
  const said = text.match(/(?:\b(?:on|with) )?\bdriver r?(\d{3})[\d.]*/);
  const words = (said ? text.replace(said[0], " ") : text).replace(/^\s*an? /, "").split(/\s+/);
  return { words: words.filter(Boolean), driver: asked.get("driver") ?? said?.[1] };
}

function matcher(asked) {
  const statuses = asked.getAll("status");
  const { words, driver } = searched(asked);
  return (id) => {
    const cell = data.cells[id];
    const text = [id, cell.status, cell.change?.kind, cell.cause, cell.reason].join(" ").toLowerCase();
    const namesItsGpu = (some) => some.length && generationsOf(some.join(" ")).includes(cell.gpu);
    const unmet = words.filter((word) => !text.includes(word));
    return (
      (!statuses.length || statuses.includes(cell.status)) &&
      AXES.every((axis) => !asked.has(axis) || asked.get(axis) === cell[axis]) &&
      (!driver || suitsDriver(cell, driver)) &&
      (!unmet.length || namesItsGpu(unmet) || (unmet.includes(words[0]) && namesItsGpu(words)))
    );
  };
}

function hideEmptyLines(table) {
  const columns = new Set([0]);
  for (const row of table.tBodies[0].rows) {
    const used = [...row.cells].filter((place) => chipsIn(place).length);
    used.forEach((place) => columns.add(place.cellIndex));
    row.hidden = !used.length;
  }
  for (const place of table.querySelectorAll("th, td")) place.hidden = !columns.has(place.cellIndex);
  table.hidden = columns.size === 1;
}

// Each grid is one stop for Tab. The arrow keys move inside it.
function makeStop(chip) {
  for (const other of chipsIn(chip.closest(".grid"))) other.tabIndex = other === chip ? 0 : -1;
}

function applyFilters() {
  const asked = filters();
  const matches = matcher(asked);
  const branch = parseInt(searched(asked).driver);
  for (const chip of allChips) {
    const { proven } = data.cells[chip.dataset.cell];
    chip.hidden = !matches(chip.dataset.cell);
    chip.classList.toggle("elsewhere", Boolean(branch && proven && !proven.includes(branch)));
  }
  for (const grid of grids) {
    const [first] = chipsIn(grid);
    grid.hidden = !first;
    grid.querySelectorAll("table").forEach(hideEmptyLines);
    if (first) makeStop(first);
  }
  const shown = chipsIn(document).length;
  const all = `${allChips.length} cell${allChips.length === 1 ? "" : "s"}`;
  const isFiltered = asked.toString() !== "";
  document.getElementById("shown").value = isFiltered ? `${shown} of ${all}` : all;
  document.getElementById("clear").hidden = !isFiltered;
  const nothing = document.getElementById("nothing");
  nothing.hidden = shown > 0;
  nothing.textContent = `No cell matches ${[...asked].map((pair) => pair.join(" ")).join(", ")}.`;
}

function address() {
  const state = new URLSearchParams([...filters(), ...[...new FormData(question)].filter(([, value]) => value)]);
  if (openCell) state.set("cell", openCell);
  return `#${state}`;
}

// What the address asks for is kept even if no cell has it, so that the page can say so.
function restore(field, state) {
  const value = state.get(field.name) ?? "";
  if (field.type === "checkbox") {
    field.checked = state.getAll(field.name).includes(field.value);
    field.disabled &&= !field.checked;
    return;
  }
  if (field.options && ![...field.options].some((option) => option.value === value)) {
    field.append(html("option", { value }, [field.ariaLabel, value].filter(Boolean).join(": ")));
  }
  field.value = value;
}

function followAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const field of document.querySelectorAll("form [name]")) restore(field, state);
  applyFilters();
  answer();
  display(state.get("cell"));
}

function display(id) {
  const missing = document.getElementById("no-cell");
  openCell = Object.hasOwn(data.cells, id) ? id : null;
  missing.hidden = !id || Boolean(openCell);
  missing.textContent = `This report has no cell ${id}.`;
  if (openCell) showCell(openCell);
  else panel.close();
}

// An open cell is one step in the history, and closing it takes that step back.
function visit(id) {
  if (afterBack) return (afterBack = () => visit(id));
  display(id);
  if (openCell) history[history.state?.opened ? "replaceState" : "pushState"]({ opened: true }, "", address());
}

function leave() {
  if (panel.open || !openCell) return; // the event comes late, and another cell may be open by now
  openCell = null;
  if (!history.state?.opened) return remember();
  afterBack = remember;
  history.back();
}

function remember() {
  if (!afterBack) history.replaceState(history.state, "", address());
}

// The chip that lies nearest above (-1) or below (1).
function nearest(chip, direction) {
  const from = chip.getBoundingClientRect();
  let [best, least] = [null, Infinity];
  for (const other of chipsIn(document)) {
    const to = other.getBoundingClientRect();
    const ahead = (to.top - from.top) * direction;
    const elsewhere = other.closest(".grid") !== chip.closest(".grid");
    const cost = ahead + 20 * Math.abs(to.left - from.left) + (elsewhere ? 1e6 + 100 * ahead : 0);
    if (ahead > from.height / 2 && cost < least) [best, least] = [other, cost];
  }
  return best;
}

function destination(chip, key) {
  const chips = chipsIn(document);
  const own = chipsIn(chip.closest(".grid"));
  if (key === "ArrowUp" || key === "ArrowDown") return nearest(chip, key === "ArrowUp" ? -1 : 1);
  const at = chips.indexOf(chip);
  return { ArrowLeft: chips[at - 1], ArrowRight: chips[at + 1], Home: own[0], End: own.at(-1) }[key];
}

function onFilter() {
  applyFilters();
  remember();
}

form.addEventListener("input", onFilter);
question.addEventListener("input", remember);
document.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("clear").addEventListener("click", () => {
  form.reset();
  onFilter();
  form.elements.search.focus();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-cell]");
  if (event.target === panel && event.offsetX < 0) panel.close();
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(link.dataset.cell);
});

document.addEventListener("focusin", ({ target }) => target.matches("a.chip") && makeStop(target));
document.addEventListener("keydown", (event) => {
  if (panel.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const isSearch = event.key === "/" && !event.target.matches("[type=text], [type=search], textarea");
  const next = isSearch ? form.elements.search : event.target.matches("a.chip") && destination(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
});

panel.addEventListener("close", leave);
addEventListener("popstate", () => {
  const next = afterBack ?? followAddress;
  afterBack = null;
  next();
});
followAddress();
