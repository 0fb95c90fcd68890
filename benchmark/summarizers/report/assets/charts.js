// Small SVG charts, in the page's colours.

const scale = ([low, high], [from, to]) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);
const tickLabel = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 4 });

/** Round values, from at most `low` to at least `high`. */
function ticks(low, high, count = 5) {
  const rough = (high - low || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
  const first = Math.floor(low / step + 1e-9);
  const steps = Math.max(1, Math.ceil(high / step - 1e-9) - first);
  return Array.from({ length: steps + 1 }, (_, i) => (first + i) * step);
}

const ends = (values) => [values[0], values.at(-1)];

/** `entries` are {name, color}. */
const legend = (entries) =>
  h("div", { class: "legend" }, entries.map(({ name, color }) => h("span", {}, swatch(color), name)));

/**
 * Axes with a grid. `draw(x, y)` gets the two scales, and returns what stands on them.
 * `xTicks` are evenly spaced on the screen if `ordinal` is set, and `xText` writes them.
 */
function chart({ title, xLabel, yLabel, xTicks, yTicks, ordinal = false, xText = tickLabel, entries = [] }, draw) {
  const [width, height, left, right, top, bottom] = [540, 220, 52, 520, 22, 180];
  const place = scale(ordinal ? [0, xTicks.length - 1] : ends(xTicks), [left, right]);
  const x = ordinal ? (value) => place(xTicks.indexOf(value)) : place;
  const y = scale(ends(yTicks), [bottom, top]);
  const label = (text, atX, atY, anchor) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, text);
  const every = Math.ceil(xTicks.length / 16);
  const picture = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    yTicks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      label(tickLabel(tick), left - 8, y(tick) + 4, "end"),
    ]),
    xTicks.map((tick, i) => i % every === 0 && label(xText(tick), x(tick), bottom + 16, "middle")),
    label(xLabel, (left + right) / 2, height - 6, "middle"),
    label(yLabel, 0, 11, "start"),
    draw(x, y),
  );
  return h("figure", {}, h("figcaption", {}, title), picture, entries.length > 1 && legend(entries));
}

/** A dashed line across a chart, such as a bound to stay under. One that is far above the top is only named. */
function limitLine({ value, label }, x, y, { xTicks, yTicks }) {
  const [left, right] = ends(xTicks).map(x);
  if (value > yTicks.at(-1)) return svg("text", { class: "limit", x: right, y: 11, "text-anchor": "end" }, `${label}, far above`);
  return [
    svg("line", { class: "limit", x1: left, x2: right, y1: y(value), y2: y(value) }),
    svg("text", { class: "limit", x: left + 4, y: y(value) - 4 }, label),
  ];
}

/** `series` are {name, color, points: [[x, y], ...]}, and `limits` {value, label}. The other options are those of `chart`. */
function lineChart({ series, limits = [], ...options }) {
  const points = series.flatMap((line) => line.points);
  const most = (axis) => points.reduce((high, point) => Math.max(high, point[axis]), 0);
  const near = limits.map((limit) => limit.value).filter((value) => value <= 10 * most(1)); // a far one would flatten the lines
  const axes = { xTicks: ticks(0, most(0)), yTicks: ticks(0, Math.max(most(1), ...near), 4), entries: series, ...options };
  return chart(axes, (x, y) => [
    limits.map((limit) => limitLine(limit, x, y, axes)),
    series.map(({ name, color, points }) => [
      svg("polyline", { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), fill: "none", stroke: color, "stroke-width": 2 }),
      points.length <= 40 &&
        points.map(([a, b]) =>
          svg("circle", { cx: x(a), cy: y(b), r: 3.5, fill: color }, svg("title", {}, `${name}: ${fixed(b)} at ${tickLabel(a)}`)),
        ),
    ]),
  ]);
}

const STRIP = { width: 300, margin: 16 };
const stripScale = (axis, width) => scale(ends(axis), [STRIP.margin, width - STRIP.margin]);

/** The labels above a table column of `strip`s. */
function stripAxis(axis, width = STRIP.width) {
  const x = stripScale(axis, width);
  const labels = axis.map((tick) => svg("text", { x: x(tick), y: 12, "text-anchor": "middle" }, tickLabel(tick)));
  return svg("svg", { width, height: 16, "aria-hidden": true }, labels);
}

/** A value and its interval on the ticks of `axis`, for a table cell. `rule` is a value to mark. */
function strip(axis, value, interval, color, rule = null, width = STRIP.width) {
  const x = stripScale(axis, width);
  const upright = (at, kind) => svg("line", { class: kind, x1: x(at), x2: x(at), y1: 0, y2: 22 });
  return svg(
    "svg",
    { width, height: 22, "aria-hidden": true },
    axis.map((tick) => upright(tick, "grid")),
    rule != null && upright(rule, "rule"),
    interval &&
      svg("line", { x1: x(interval[0]), x2: x(interval[1]), y1: 11, y2: 11, stroke: color, "stroke-width": 6, "stroke-linecap": "round", opacity: 0.4 }),
    svg("circle", { cx: x(value), cy: 11, r: 4.5, fill: color }),
  );
}
