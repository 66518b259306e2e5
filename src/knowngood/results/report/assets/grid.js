// The filters and the open cell live in the address, so that any view can be linked to.
const form = document.getElementById("filters");
const grids = [...document.querySelectorAll(".grid")];
const chipsIn = (node) => [...node.querySelectorAll("a.chip:not([hidden])")];
const allChips = chipsIn(document);
const AXES = ["framework", "cuda", "gpu", "driver"];
let openCell = null;

function filters() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
}

function matcher(asked) {
  const statuses = asked.getAll("status");
  const words = (asked.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (id) => {
    const cell = data.cells[id];
    const text = [id, cell.status, cell.change?.kind, cell.cause, cell.reason].join(" ").toLowerCase();
    return (
      (!statuses.length || statuses.includes(cell.status)) &&
      AXES.every((axis) => !asked.has(axis) || asked.get(axis) === cell[axis]) &&
      words.every((word) => text.includes(word))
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
  for (const chip of allChips) chip.hidden = !matches(chip.dataset.cell);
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
  document.getElementById("nothing").hidden = shown > 0;
}

function address() {
  const state = filters();
  if (openCell) state.set("cell", openCell);
  return `#${state}`;
}

function followAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = state.getAll(field.name).includes(field.value);
    else field.value = state.get(field.name) ?? "";
    if (field.selectedIndex === -1) field.selectedIndex = 0;
  }
  applyFilters();
  openCell = Object.hasOwn(data.cells, state.get("cell")) ? state.get("cell") : null;
  if (openCell) showCell(openCell);
  else panel.close();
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
  history.replaceState(null, "", address());
}

form.addEventListener("input", onFilter);
form.addEventListener("submit", (event) => event.preventDefault());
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
  openCell = link.dataset.cell;
  history.pushState(null, "", address());
  showCell(openCell);
});

document.addEventListener("focusin", ({ target }) => target.matches("a.chip") && makeStop(target));
document.addEventListener("keydown", (event) => {
  if (panel.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const isSearch = event.key === "/" && event.target !== form.elements.search;
  const next = isSearch ? form.elements.search : event.target.matches("a.chip") && destination(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
});

panel.addEventListener("close", () => {
  if (panel.open) return; // the event comes late, and another cell may be open by now
  openCell = null;
  history.replaceState(null, "", address());
});
addEventListener("hashchange", followAddress);
followAddress();
