// From a GPU's name to its generations, by the rules of cuda/compat/names.py.
const BRANDS = ["geforce", "quadro", "tesla", "grid", "jetson"];
const FILLERS = ["nvidia", "corporation", "hgx", "dgx", "nvgpu", ...BRANDS];
const SERIES = ["rtx", "gtx", "gt"];
const CUT = /\s*(\.{2,}|…)\s*$/;
const models = data.models.map(([name, sm, brand, words, isRare, isArm]) => {
  return { name, sm, brand, words: words.split(" "), isRare, isArm };
});
const family = (sm) => data.architectures[sm]?.name.toLowerCase();
const families = new Set(Object.keys(data.architectures).map(family));
const unique = (values) => [...new Set(values)];
const orElse = (list, other) => (list.length ? list : other);

function splitName(name) {
  const text = name.trim().toLowerCase()
    .replace(/\((?:r|tm)\)|^\d{1,2} ?[x×*]|(?<=\d) ?[x×*] ?[1-8]$/g, "")
    .replace(/(\d{3,4})[ _-]?pro\b/g, " pro $1");
  const words = text.match(/nvidia|geforce|quadro|tesla|titan|rtx|gtx|[a-z]+|\d+/g) ?? [];
  return [words.find((word) => BRANDS.includes(word)), words.filter((word) => !FILLERS.includes(word))];
}

// The models with the longest name that the words begin with.
function longest(candidates, words, skip = 0) {
  const found = candidates.filter((model) => model.words.slice(skip).every((word, n) => word === words[n]));
  const most = Math.max(...found.map((model) => model.words.length));
  return found.filter((model) => model.words.length === most);
}

function isAnotherProduct(model, words) {
  if (words.some((word) => families.has(word) && word !== family(model.sm))) return true;
  const isLetter = (word) => /^[a-z]$/.test(word ?? "");
  const isLettered = (other) => String(other.words.slice(0, -1)) === String(model.words) && isLetter(other.words.at(-1));
  const differs = (other) => other.sm !== model.sm && other.brand === model.brand;
  return isLetter(words[model.words.length]) && models.some((other) => differs(other) && isLettered(other));
}

function wholeName(name) {
  const [brand, words] = splitName(name);
  const isNumber = /^\d/.test(words[0] ?? "") && brand !== "quadro";
  let found = longest(models.filter((model) => !(isNumber && model.brand === "quadro")), words);
  const serial = models.filter((model) => SERIES.includes(model.words[0]) && String(model.words.slice(1)) !== "titan");
  const shorter = longest(serial.filter((model) => !brand || brand === model.brand), words, 1);
  if (shorter.length && shorter[0].words.length - 1 > (found[0]?.words.length ?? 0)) found = shorter;
  found = orElse(found.filter((model) => brand && model.brand === brand), found);
  return found.filter((model) => !isAnotherProduct(model, words));
}

function cutName(name) {
  const [brand, words] = splitName(name);
  const common = models.filter((model) => !model.isRare);
  if (!words.length) return common.filter((model) => !brand || brand === model.brand);
  const longer = common.filter((model) => model.words.join(" ").startsWith(words.join(" ")));
  const found = [...longer, ...longest(common, words)];
  return orElse(found.filter((model) => model.brand === (brand ?? null)), found);
}

const lookedUp = new Map();

function lookUp(name) {
  if (!lookedUp.has(name)) {
    const [first, ...others] = (name.match(/\[([^\][]+)\]/)?.[1] ?? name).split(/[,;/+&]| and | or /);
    const found = CUT.test(name) ? cutName(name.replace(CUT, "")) : wholeName(first);
    lookedUp.set(name, found.length && !CUT.test(name) ? [...found, ...others.flatMap(wholeName)] : found);
  }
  return lookedUp.get(name);
}

// Takes a model, a family such as Ampere, or a compute capability. A driver may rule some out.
function generationsOf(name, driver) {
  const spelled = name.trim().toLowerCase();
  const number = spelled.match(/^(?:sm|cc|compute(?: capability)?)?[ _-]?([1-9]\d?)\.?(\d)[af]?$/);
  if (number && data.kinds.includes(`sm${number[1]}${number[2]}`)) return [`sm${number[1]}${number[2]}`];
  const desktop = Object.keys(data.architectures).filter((sm) => !data.architectures[sm].tegra);
  const related = desktop.filter((sm) => family(sm) === spelled.replace(" lovelace", ""));
  const found = orElse(related, unique(lookUp(name).map((model) => model.sm)));
  const branch = parseInt(driver);
  const runs = ({ from, until }) => !(branch < from) && !(until && branch >= until);
  return orElse(found.filter((sm) => runs(data.architectures[sm])), found);
}

