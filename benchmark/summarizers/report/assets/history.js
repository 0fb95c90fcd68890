// The history of a work folder: a leaderboard, each benchmark's trend, and the runs.

const MOST_ROWS = 15;
const LOAD_UNITS = { "Output Token Throughput": "token/s", "TTFT P99": "ms" };
const STATUS_TONES = { ...DECISION_TONES, incomplete: "warn", worse: "bad" };
const MODELS = unique(DATA.runs.toReversed().flatMap((run) => run.scores.map((score) => score.served)));

const dateOf = (run) => run.started.replace("T", " ").slice(0, 16);
const tagsOf = (run) => Object.entries(run.tags).map((pair) => pair.join("=")).join(" ");
const colorOf = (score) => seriesColor(MODELS.indexOf(score.served));
const intervalOf = (score) => (score.ci95_low == null ? null : [score.ci95_low, score.ci95_high]);
/** With no interval to show what is noise, an axis begins at 0. */
const reach = (scores) => scores.flatMap((score) => intervalOf(score) ?? [0, score.value]);
const axisOf = (scores, count) => ticks(...[Math.min, Math.max].map((end) => reach(scores).reduce((one, other) => end(one, other))), count);
const linked = (run, text) => (run.report ? h("a", { href: run.report }, text) : text);

/** The first rows, and a fold with the rest. `view` makes a table of some. */
const firstRows = (rows, noun, view, most = MOST_ROWS) => [
  view(rows.slice(0, most)),
  rows.length > most && folded(plural(rows.length - most, `more ${noun}`), () => view(rows.slice(most))),
];

/** The final scores in groups that may be compared, each with its oldest first. */
function seriesOf(runs) {
  const scores = runs.flatMap((run) => run.scores.filter((score) => score.series && score.value != null).map((score) => ({ ...score, run })));
  const ofBenchmark = (own) => [...groupBy(own.toReversed(), (score) => score.series).values()].sort((one, other) => other.length - one.length);
  return [...groupBy(scores, (score) => score.dataset).values()].flatMap(ofBenchmark);
}

function seriesTitle([score]) {
  const size = score.questions == null ? "a load test" : (score.partial ?? plural(score.questions, "question"));
  const repeats = score.questions && score.samples > score.questions && plural(score.samples, "sample");
  const version = score.version && score.version !== "-" && `version ${score.version}`;
  return [`${score.dataset}, ${score.metric} `, muted([size, repeats, version, `series ${score.series.slice(0, 6)}`].filter(Boolean).join(" · "))];
}

/** The latest score of each model under each set of tags. */
function leaderboard(scores) {
  const unit = LOAD_UNITS[scores[0].metric];
  const latest = [...groupBy(scores, (score) => `${score.model}\n${score.served}\n${tagsOf(score.run)}`).values()].map((own) => own.at(-1));
  latest.sort((one, other) => (unit === "ms" ? 1 : -1) * (one.value - other.value));
  const axis = axisOf(latest);
  const isTwin = (score) => latest.some((other) => other.served === score.served && other.model !== score.model);
  const row = (score) => [
    latest.findIndex(({ value }) => value === score.value) + 1,
    [swatch(colorOf(score)), score.served, h("small", {}, isTwin(score) && `${score.model} `, tagsOf(score.run))],
    [h("b", {}, fixed(score.value)), unit && ` ${unit}`],
    intervalOf(score) && muted(intervalOf(score).map((end) => fixed(end)).join(" to ")),
    strip(axis, score.value, intervalOf(score), colorOf(score)),
    linked(score.run, dateOf(score.run)),
  ];
  const view = (some) => table(["place", "model", "score", "95% interval", stripAxis(axis), "run"], some.map(row), [2, 3]);
  return h("div", { class: "board" }, h("h3", {}, seriesTitle(scores)), firstRows(latest, "score", view));
}

/** Runs stand evenly apart, in the order of their start. */
function trend(scores) {
  const runs = unique(scores.map((score) => score.run));
  const places = new Map(runs.map((run, place) => [run, place]));
  const lines = [...groupBy(scores, (score) => `${score.model}\n${score.served}`).values()];
  const inOneDay = runs[0].started.slice(0, 10) === runs.at(-1).started.slice(0, 10);
  const xTicks = unique([0, 1, 2, 3, 4].map((quarter) => Math.round((quarter * (runs.length - 1)) / 4)));
  const xText = (place) => (inOneDay ? dateOf(runs[place]).slice(11) : dateOf(runs[place]).slice(5, 10));
  const entries = [...groupBy(scores, (score) => score.served).values()].map(([score]) => ({ name: score.served, color: colorOf(score) }));
  const yLabel = LOAD_UNITS[scores[0].metric] ?? scores[0].metric;
  const axes = { title: seriesTitle(scores), xLabel: "runs, by their start", yLabel, xTicks, xText, yTicks: axisOf(scores, 4), entries };
  return chart(axes, (x, y) =>
    lines.map((line) => {
      const [color, at] = [colorOf(line[0]), (score) => x(places.get(score.run))];
      const point = (score) => [
        intervalOf(score) && svg("line", { x1: at(score), x2: at(score), y1: y(score.ci95_low), y2: y(score.ci95_high), stroke: color, "stroke-width": 4, opacity: 0.25 }),
        svg("circle", { cx: at(score), cy: y(score.value), r: line.length > 60 ? 1.5 : 3.5, fill: color }, svg("title", {}, `${score.served}: ${fixed(score.value)}, ${dateOf(score.run)} ${tagsOf(score.run)}`)),
      ];
      const points = line.map((score) => `${at(score)},${y(score.value)}`).join(" ");
      return [svg("polyline", { points, fill: "none", stroke: color, "stroke-width": 2 }), line.map(point)];
    }),
  );
}

function runTable(runs) {
  const row = (run) => [
    [linked(run, dateOf(run)), h("small", {}, run.run)],
    run.kind,
    run.models.join(" / "),
    Object.entries(run.tags).map((pair) => h("div", {}, pair.join("="))),
    h("span", { class: STATUS_TONES[run.status] }, run.status),
    run.headline,
  ];
  return table(["started", "kind", "model", "tags", "status", "figures"], runs.map(row));
}

const search = h("input", { type: "search", id: "filter-search", placeholder: "a model, a tag or a benchmark", "aria-label": "Show only these runs", size: 32 });
addToHeader(caption("Scores stand together only where their version, their questions and their number of samples are the same: that is a series."), search);
const [boards, trends, list] = ["Leaderboard", "Trends", "Runs"].map((title) => addSection(title).appendChild(h("div")));

function showHistory(values) {
  search.value = values.search ?? "";
  const words = search.value.toLowerCase().split(/\s+/);
  const has = (...texts) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const runs = DATA.runs
    .map((run) => ({ ...run, scores: run.scores.filter((score) => has(run.run, run.kind, tagsOf(run), score.served, score.dataset)) }))
    .filter((run) => run.scores.length || has(run.run, run.kind, tagsOf(run), ...run.models, run.headline));
  const series = seriesOf(runs);
  const repeated = series.filter((scores) => scores[0].run !== scores.at(-1).run);
  const replace = (place, content) => place.replaceChildren(h("div", {}, content));
  replace(boards, series.length ? firstRows(series, "leaderboard", (some) => some.map(leaderboard)) : caption("No run has a final score."));
  replace(trends, repeated.length ? firstRows(repeated, "trend", (some) => h("div", { class: "columns" }, some.map(trend))) : caption("A trend needs two runs of one series."));
  replace(list, firstRows(runs, "run", runTable, 50));
}

search.addEventListener("input", () => {
  address.set(address.section(), { search: search.value }, "search" in address.values());
  showHistory(address.values());
});
address.onChange(showHistory);
showHistory(address.values());
pageIsReady();
