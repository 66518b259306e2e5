// `pick`'s choice. How well each image fits was worked out by `pick` itself: see pick/table.py.
const HOW_TO_TELL = "nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv";

function compare(one, other) {
  const at = one.findIndex((number, n) => number !== other[n]);
  return at < 0 ? one.length - other.length : one[at] - (other[at] ?? -Infinity);
}

// [rank, warnings] for a fit, where rank 0 is a proof. Otherwise the reason, or null.
function fitOf(image, kind, driver) {
  const { named, steps } = data.rows[image.rows[data.kinds.indexOf(kind)]];
  const version = driver ? driver.split(".").map(Number) : [];
  if (Object.hasOwn(named, version.join("."))) return named[version.join(".")];
  return steps.findLast(([from]) => compare(from, version) <= 0)[1];
}

// An image is as good as its weakest evidence. Ties go to the first listed.
function best(images, kinds, driver) {
  let found = null;
  for (const image of images) {
    const fits = kinds.map((kind) => fitOf(image, kind, driver));
    if (!fits.every(Array.isArray)) continue;
    const ranks = fits.map(([rank]) => rank).sort().reverse();
    if (!found || compare(ranks, found.ranks) < 0) found = { image, ranks, warnings: unique(fits.flatMap((fit) => fit[1])) };
  }
  return found;
}

function obstacle(gpu, driver) {
  const possible = generationsOf(gpu.capability ?? gpu.name, driver);
  const known = lookUp(gpu.name ?? "");
  if (known.length && known.every((model) => model.isArm)) return `Images are for x86-64, and the ${gpu.name} comes with an Arm processor.`;
  if (possible.length === 1) return null;
  const doubt = possible.length && possible.length < 5 ? `could be ${possible.join(" or ")}` : "is not a GPU that this page can tell";
  return `"${gpu.name ?? gpu.capability}" ${doubt}. Name the card, or paste the output of: ${HOW_TO_TELL}`;
}

function choose({ gpus, driver, fault }, framework) {
  const reason = fault ?? gpus.map((gpu) => obstacle(gpu, driver)).find(Boolean);
  if (reason) return { reasons: [reason], isUnclear: true };
  const kinds = orElse(unique(gpus.map((gpu) => generationsOf(gpu.capability ?? gpu.name, driver)[0])), ["cpu"]);
  const images = data.images.filter((image) => !framework || image.framework === framework);
  const found = best(images, kinds, driver);
  return { kinds, ...(found ?? { reasons: whyNone(images, kinds, driver) }) };
}

function whyNone(images, kinds, driver) {
  return kinds.flatMap((kind) => {
    const alone = best(images, [kind], driver);
    const own = images.filter((image) => image.gpu === kind).slice(0, 3);
    if (alone) return `For the ${kind} GPUs alone: ${alone.image.reference}`;
    if (data.architectures[kind]?.tegra) return "Images are for x86-64, and this is a Jetson board.";
    if (own.length) return own.map((image) => `${image.cell}: ${fitOf(image, kind, driver)}`);
    return kind === "cpu" ? "None is published for the CPU." : `None is published for ${kind}, and no other would run there.`;
  });
}

