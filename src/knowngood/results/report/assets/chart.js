const CHART = { height: 170, left: 52, right: 12, top: 10, bottom: 24 };

function shortNumber(value) {
  const rounded = Number(value.toPrecision(3));
  const size = Math.abs(rounded);
  return size && (size < 1e-3 || size >= 1e5) ? rounded.toExponential(1) : String(rounded);
}

// `losses` holds null for a loss that was not finite.
function describeLosses(losses) {
  const shown = (loss) => (loss === null ? "not finite" : shortNumber(loss));
  if (losses.length === 1) return `one loss, ${shown(losses[0])}`;
  return `first loss ${shown(losses[0])}, last ${shown(losses.at(-1))}`;
}

function lossChart(losses, width) {
  const { height, left, right, top, bottom } = CHART;
  const finite = losses.filter((loss) => loss !== null);
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  const share = (part, whole) => (whole > 0 ? part / whole : 0.5);
  const x = (n) => left + share(n, losses.length - 1) * (width - left - right);
  const y = (loss) => top + share(high / 2 - loss / 2, high / 2 - low / 2) * (height - top - bottom);

  const levels = finite.length ? [...new Set([low, low / 2 + high / 2, high])] : [];
  const points = losses.flatMap((loss, n) => (loss === null ? [] : [[x(n), y(loss), loss]]));
  const label = (at, anchor, text) => svg("text", { x: at[0], y: at[1], "text-anchor": anchor }, text);
  const dot = ([cx, cy, loss]) => svg("circle", { cx, cy, r: 3 }, svg("title", {}, String(loss)));
  const cross = (n) =>
    svg("text", { class: "not-finite", x: x(n), y: top + 6, "text-anchor": "middle" }, "✕");
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": describeLosses(losses) },
    levels.map((level) => [
      svg("line", { x1: left, x2: width - right, y1: y(level), y2: y(level) }),
      label([left - 8, y(level) + 4], "end", shortNumber(level)),
    ]),
    svg("polyline", { points: points.map(([cx, cy]) => `${cx},${cy}`).join(" ") }),
    points.length <= 40 && points.map(dot),
    losses.map((loss, n) => loss === null && cross(n)),
    losses.length > 1 && [label([left, height - 4], "start", "first"), label([width - right, height - 4], "end", "last")],
  );
}

