const panel = document.getElementById("panel");

const symbol = (status) => html("span", { class: "symbol", "aria-hidden": true }, data.symbols[status] ?? "•");
const soft = (text) => text && html("p", { class: "soft" }, text);
const block = (text) => html("pre", { tabindex: 0 }, text);
const note = (tone, ...text) => html("p", { class: `news ${tone}` }, text);
const folded = (title, ...content) => html("details", {}, html("summary", {}, title), content);

function facts(pairs) {
  const rows = pairs.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  return rows.length && html("dl", { class: "facts" }, rows);
}

// A section with nothing to say is left out.
function section(title, ...content) {
  return content.flat(Infinity).some(Boolean) && html("section", {}, html("h3", {}, title), content);
}

function command(text) {
  const code = html("pre", {}, text);
  const button = html("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    let copied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // A page served over plain HTTP has no clipboard object.
      getSelection().selectAllChildren(code);
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  return html("div", { class: "command" }, code, button);
}

function verdict(cell) {
  const { change } = cell;
  const broke = change?.kind === "broke";
  return section(
    "Reason",
    html("p", {}, cell.cause && [html("b", {}, cell.cause), ": "], cell.reason),
    cell.lines && block(cell.lines),
    cell.stack && folded("Stack", block(cell.stack)),
    change && note(broke ? "failed" : "passed", html("b", {}, `${broke ? "Broke" : "Fixed"} since the last run. `), change.text),
    (cell.warnings ?? []).map((warning) => note("flaky", warning)),
  );
}

function offer({ avoid, use }) {
  const warning = avoid && note("failed", avoid);
  if (!use) return warning || soft("None is published.");
  const run = data.commands[use.digest];
  return [warning, use.pull && command(use.pull), run && command(run), soft(use.note), facts(use.facts)];
}

// A rehearsal must never be taken for a run on the GPU.
function ranOn(run) {
  return run.stage === "rehearsal" ? "The rehearsal on the CPU, not a GPU run" : "The training";
}

function losses(run) {
  if (!run?.losses) return null;
  const chart = lossChart(run.losses, Math.min(640, innerWidth - 28));
  return [chart, soft(`${ranOn(run)}: ${describeLosses(run.losses)}.`)];
}

function log(attempt, isOpen) {
  const node = folded(`Log of the ${attempt.stage}`, block(attempt.tail), html("a", { href: attempt.log }, "Full log"));
  node.addEventListener("toggle", () => node.querySelector("pre").scrollTo(0, 1e9));
  node.open = isOpen;
  return node;
}

function timeline(cell) {
  let inputs = cell.inputs;
  const rows = (cell.history ?? []).map((id) => {
    const record = data.records[id];
    const whose = record.inputs === cell.inputs ? "The current inputs" : `Other inputs, ${record.inputs}`;
    const divider = record.inputs !== inputs && html("li", { class: "inputs soft" }, whose);
    inputs = record.inputs;
    const link = record.log && [" · ", html("a", { href: record.log }, "log")];
    const title = html("span", {}, record.title, link);
    const time = html("time", { class: "soft" }, record.at);
    return [divider, html("li", { class: record.status ?? "" }, symbol(record.status), title, time, soft(record.text))];
  });
  return [rows.length && html("ol", { class: "history" }, rows), cell.older && soft(`And ${cell.older} older records.`)];
}

function showCell(id) {
  const cell = data.cells[id];
  const stages = (cell.stages ?? []).map((each) => data.records[each]);
  const decisive = data.records[cell.decisive];
  const run = [decisive, ...[...stages].reverse()].find((each) => each?.hardware);
  const dockerfile = cell.dockerfile?.map((n) => data.paragraphs[n]).join("\n\n");
  const close = html("button", { type: "button" }, "Close");
  close.addEventListener("click", () => panel.close());
  const status = html("span", { class: `chip ${cell.status}` }, symbol(cell.status), cell.status);
  const sections = [
    verdict(cell),
    section("Fix", cell.fix && html("p", {}, cell.fix), cell.replay && [soft("To run it again:"), command(cell.replay)]),
    cell.status !== "excluded" && section("Image to use", offer(cell)),
    section("The newest code's image", facts(cell.newest ?? [])),
    section("Loss", losses(run)),
    section("Timings", facts(stages.flatMap((each) => each.timings ?? []))),
    section("Hardware", run && [run.stage === "rehearsal" && soft(`${ranOn(run)}.`), facts(run.hardware)]),
    section(
      "Logs and Dockerfile",
      stages.map((each) => each.tail && log(each, each === decisive && each.status !== "passed")),
      dockerfile && folded("Dockerfile", block(dockerfile)),
    ),
    section("History", timeline(cell)),
  ];
  const header = html("header", {}, html("div", {}, html("h2", { id: "panel-title" }, id), status), close);
  panel.replaceChildren(header, ...sections.filter(Boolean));
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
}

