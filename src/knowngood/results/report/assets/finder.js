// The question at the top of the page, and the search among the images that must not be used.
const question = document.getElementById("host");
const pasted = document.getElementById("smi");
const { card, release, with: framework } = question.elements;

function typedHost() {
  const said = card.value.match(/(?:\s(?:on|with))?\s+driver\s+(\S+)/i);
  const name = (said ? card.value.replace(said[0], "") : card.value).trim().replace(/^an? (?=\D)/i, "");
  const driver = (release.value.trim() || said?.[1] || "").replace(/^[rv]|\.x+$/gi, "");
  if (/^(none|cpu|no gpu)$/i.test(name)) return { gpus: [], driver: "" };
  if (!driver || /^[1-9]\d{2,3}(\.\d{1,4}){0,2}$/.test(driver)) return name && { gpus: [{ name }], driver };
  return { fault: `"${driver}" is not a driver. nvidia-smi shows it as Driver Version, like 535.104.05, beside the CUDA version.` };
}

function describeHost(kinds, driver) {
  const gpus = kinds.map((kind) => [kind === "cpu" ? "a machine with no GPU" : kind, family(kind) && `(${data.architectures[kind].name})`]);
  return gpus.map((words) => words.filter(Boolean).join(" ")).join(" and ") + (driver ? ` with driver ${driver}` : "");
}

function showFit({ image, ranks, warnings, kinds }, driver) {
  const proof = image.gpu === "cpu" ? "the CPU" : `${image.gpu} with driver ${image.drivers.join(", ")}`;
  const doubt = kinds.some((kind) => kind !== image.gpu) ? "It should run on yours, but has not been tried there." : driver ? "It should run with your driver, but has not been tried with it." : "Give your driver to be sure.";
  const id = Object.keys(data.cells).find((each) => data.cells[each].use?.digest === image.digest);
  const name = id ? html("a", { href: `#cell=${id}`, "data-cell": id }, image.cell) : image.cell;
  const title = html("b", {}, `${ranks[0] ? "Not proven" : "Proven"} on ${describeHost(kinds, driver)}. `);
  return [
    note(ranks[0] ? "flaky" : "passed", title, name, ` trained one epoch on ${proof}. `, ranks[0] && doubt),
    command(image.reference),
    data.commands[image.digest] && command(data.commands[image.digest]),
    warnings.map((warning) => soft(warning.replaceAll("{driver}", driver))),
  ];
}

function showNone({ reasons, kinds, isUnclear }, driver) {
  if (isUnclear) return note("pending", reasons);
  const title = html("b", {}, `No published image fits ${describeHost(kinds, driver)}.`);
  return [note("failed", title), reasons.map((reason) => soft(reason.replaceAll("{driver}", driver)))];
}

function answer() {
  const host = pasted.value.trim() ? readSmi(pasted.value) : typedHost();
  const choice = host && choose(host, framework.value);
  const shown = choice && (choice.image ? showFit : showNone)(choice, host.driver);
  const place = document.getElementById("answer");
  place.replaceChildren();
  fill(place, {}, [shown]);
}

question.addEventListener("input", ({ target }) => {
  if (target === pasted) card.value = release.value = "";
  else if (target !== framework) pasted.value = "";
  answer();
});
document.getElementById("cards").append(...unique(models.filter((model) => !model.isRare).map((model) => model.name)).map((name) => new Option(name)));

document.getElementById("avoid-search")?.addEventListener("input", ({ target }) => {
  const asked = target.value.toLowerCase();
  // Of a pasted reference only the digits count, so that a mirror's name finds the image too.
  const words = asked.match(/[0-9a-f]{12,64}/g) ?? asked.split(/[\s:/]+/);
  const items = [...document.querySelectorAll("#avoid li")];
  for (const item of items) {
    const text = [...item.querySelectorAll(":scope > :not(.instead)")].map((part) => part.textContent).join(" ").toLowerCase();
    item.hidden = !words.every((word) => text.includes(word));
  }
  document.getElementById("avoid-nothing").hidden = items.some((item) => !item.hidden);
});

