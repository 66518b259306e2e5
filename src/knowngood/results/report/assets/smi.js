// A host from nvidia-smi's table, CSV, -L or -q. `pick --smi` also reads text that was mangled.
const VERSION = "([3-9]\\d\\d(?:\\.\\d{1,3}){0,2})(?!\\d)";
const STATED = new RegExp(`(?<!guest )(?:driver|kmd)[ _]version ?[:=>] ?${VERSION}`, "gi");
const IMPLIED = new RegExp(`(?:NVIDIA-SMI |^(?=\\d{3}\\.\\d+\\.))${VERSION}`, "gm");
const TABLE_ROW = /(?<![^ |])\d{1,2} ([A-Za-z(\[][\w ()[\].…!/-]{0,69}?) ?(?:\b(?:On|Off|WDDM|TCC|MCDM|N\/A) ?\|?|\|) ?[\dA-F]{4,8}:[\dA-F]{2}:/gi;
const LISTED = /\bGPU \d{1,2}: ([A-Za-z].{0,69}?) \(UUID|(?:Product Name ?: ?|<product_name>)([^<\n]+)/gm;

function csvRows(text) {
  const rows = text.split("\n").filter((line) => line.length < 4000 && !line.includes("|"));
  return rows.map((line) => line.replace(/^[\w.-]+: (?=.*,)/, "").split(/[,;\t]/).map((field) => field.replaceAll('"', "").trim()))
    .map((fields) => ({
      name: fields.find((field) => /^[A-Za-z][\w ()./-]+$/.test(field) && (/^NVIDIA /.test(field) || lookUp(field).length)),
      capability: fields.find((field) => /^[1-9]\d?\.\d$/.test(field)),
      // Watts have the shape of a driver's version too.
      driver: fields.find((field) => /^\d{3}\.\d+\.\d+$/.test(field)) ?? fields.find((field) => /^(3[4-9]|[4-9]\d)\d\.(?!00)\d+$/.test(field)),
    }))
    .filter((row) => row.name || (row.capability && row.driver));
}

function readSmi(pasted) {
  const text = pasted.replace(/\x1b\[[\d;]*m/g, "").replace(/[│┃]|\\\|/g, "|").replace(/[^\S\n\t]+/g, " ");
  const [rows, unwrapped] = [csvRows(text), text.replace(/\s+/g, " ")];
  const versions = (pattern, from) => [...from.matchAll(pattern)].map((match) => match[1]);
  const stated = [...versions(STATED, unwrapped), ...rows.map((row) => row.driver).filter(Boolean)];
  const drivers = unique(orElse(stated, versions(IMPLIED, text).slice(0, 1)));
  if (drivers.length > 1) return { fault: `These are several hosts, with drivers ${drivers.join(", ")}. Paste the output of one.` };
  const named = (pattern, from) => [...from.matchAll(pattern)].map((match) => ({ name: (match[1] ?? match[2]).trim() }));
  const listed = named(LISTED, text).filter(({ name }) => !/Virtual|vGPU|vWS|vPC|Enterprise/.test(name));
  const told = rows.filter((row) => row.capability);
  const table = named(TABLE_ROW, unwrapped);
  // A list is believed before a table, which cuts names short, unless it leaves a GPU out.
  const gpus = [told, listed, table, rows].find((each) => each.length >= Math.max(1, table.length));
  if (gpus) return { driver: drivers[0] ?? "", gpus };
  if (/No devices (were )?found|nvidia-smi.{0,40}not found|not found: nvidia-smi/.test(text)) return { driver: "", gpus: [] };
  const complaint = text.match(/NVIDIA-SMI has failed[^.\n]*|Failed to initialize NVML.*/);
  return { fault: complaint ? `The driver is broken there: ${complaint[0]}.` : "No GPU is named in that text." };
}

