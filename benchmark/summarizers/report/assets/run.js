// The report of an accuracy run.

const SUMMARY = DATA.summary;
const MOST_TILES = 8;
const MOST_UNFOLDED = 12;
const ROWS = groupBy(SUMMARY.rows, (row) => `${row.model}\n${row.dataset}`);
const METRICS = groupBy(DATA.lines.filter(([, metric]) => metric), ([dataset]) => dataset);

const rowsOf = (model, dataset) => ROWS.get(`${DATA.models[model].name}\n${dataset}`) ?? [];
/** The row of this metric; by default, of the first that the table shows. */
function rowOf(model, dataset, metric) {
  const wanted = metric ? [metric] : (METRICS.get(dataset) ?? []).map(([, name]) => name);
  const rows = rowsOf(model, dataset);
  return wanted.map((name) => rows.find((row) => row.metric === name)).find(Boolean) ?? (metric ? undefined : rows[0]);
}
const boundsOf = (row) => DATA.bounds[`${row.dataset}\n${row.metric}`] ?? [0, 100];
const percentOf = (row, value = row.value) => scale(boundsOf(row), [0, 100])(value);
const isDrawn = (row) => row?.value != null && percentOf(row) >= 0 && percentOf(row) <= 100 && !/_count$/.test(row.metric);
const scoreText = (row) => (row.provisional == null ? fixed(row.value) : `${fixed(row.provisional)} provisional`);
const intervalText = (row) => row.ci95?.map((end) => fixed(end)).join(" to ") ?? "";
const eachModel = (make) => DATA.models.map((_, model) => make(model));

/** Each benchmark's subjects as [name, label]: its datasets, or else the categories of its one dataset. */
const SUBJECTS = BENCHMARKS.map(([name, datasets]) => {
  const others = unique(SUMMARY.rows.map((row) => row.dataset)).filter((other) => !DATASETS.includes(other) && !Object.hasOwn(SUMMARY.groups, other));
  const ownerOf = (part) => DATASETS.filter((dataset) => part.startsWith(`${dataset}_`)).sort((a, b) => b.length - a.length)[0];
  const parts = others.filter((part) => ownerOf(part) === name).map((part) => [part, part.slice(name.length + 1)]);
  return [name, datasets.length > 1 ? datasets.map((dataset) => [dataset, shortName(dataset)]) : parts];
}).filter(([, subjects]) => subjects.length);

function tiles() {
  const pooledOf = (model, name) => rowOf(model, `${name}-weighted`);
  // Of a sample, it is the pooled score that estimates the whole.
  const leading = (model, name) => (pooledOf(model, name)?.partial ? pooledOf(model, name) : rowOf(model, name));
  const scores = BENCHMARKS.flatMap(([name]) => eachModel((model) => [model, leading(model, name)])).filter(([, row]) => row);
  const detail = (row, pooled) =>
    [
      `${row.dataset} · ${row.metric}${pooled ? ", the mean of subjects" : ""}`,
      row.ci95 ? `95% interval ${intervalText(row)}` : row.failed && "incomplete",
      pooled && `${scoreText(pooled)} pooled over questions`,
    ].map((line) => (line ? h("div", {}, line) : null));
  const answeredBy = ({ name, title }) => Object.entries(SUMMARY.answered_by).find(([abbr, served]) => abbr === name && served !== title)?.[1];
  const label = (model) => [modelLabel(model), h("small", {}, answeredBy(DATA.models[model]))];
  const made = scores.map(([model, row]) => tile(label(model), scoreText(row), detail(row, pooledOf(model, row.dataset))));
  if (scores.length === 1) {
    const [[, row]] = scores;
    const unanswered = row.truncated + row.unparsed + row.rejected;
    made.push(
      tile("Questions", whole(row.questions), row.partial ?? plural(row.samples, "sample")),
      tile("Replies with no answer", whole(unanswered), `${whole(row.truncated)} truncated, ${whole(row.unparsed)} unparsed, ${whole(row.rejected)} rejected`),
    );
  }
  return made.length <= MOST_TILES && h("div", { class: "tiles" }, made);
}

function scoreTable() {
  const subjects = new Set(SUBJECTS.flatMap(([, own]) => own.map(([name]) => name)));
  const scored = DATA.lines.map(([dataset, metric]) => [dataset, metric, eachModel((model) => rowOf(model, dataset, metric))]);
  const benchmarks = new Map(BENCHMARKS);
  // A benchmark shows its metrics, less those that repeat the first; any other group shows only the first.
  const isMain = ([dataset, metric]) =>
    metric === METRICS.get(dataset)?.[0][1] || (benchmarks.has(dataset) && !/^(avg@|naive_average|weighted_average)/.test(metric));
  const main = scored.filter((line) => !subjects.has(line[0]) && (!line[1] || isMain(line)));
  main.sort(([one], [other]) => benchmarks.has(other) - benchmarks.has(one));
  const view = (lines) => {
    const drawn = lines.flatMap(([, , cells]) => cells.filter(isDrawn));
    // The axis is the metrics' own scale where they share one, and else a percentage of each one's range.
    const fromPercent = scale([0, 100], unique(drawn.map((row) => String(boundsOf(row)))).length === 1 ? boundsOf(drawn[0]) : [0, 100]);
    const reached = drawn.flatMap((row) => (row.ci95 ?? [row.value]).map((value) => percentOf(row, value)));
    const axis = ticks(fromPercent(reached.reduce((low, value) => Math.min(low, value), 80)), fromPercent(reached.reduce((high, value) => Math.max(high, value), 20)));
    const rows = lines.flatMap(([dataset, , cells], line) =>
      cells.flatMap((row, model) => (row ? [[row, model]] : [])).map(([row, model], i) => {
        const [low, high] = boundsOf(row);
        const onAxis = (value) => fromPercent(percentOf(row, value));
        return [
          i === 0 && lines[line - 1]?.[0] !== dataset && [h("b", {}, dataset), row.partial && h("small", {}, row.partial)],
          i === 0 && row.metric + (high === 100 ? "" : ` (${low} to ${high})`),
          shortLabel(model),
          h("b", {}, scoreText(row)),
          muted(intervalText(row)),
          isDrawn(row) && strip(axis, onAxis(row.value), row.ci95?.map(onAxis), seriesColor(model)),
          whole(row.questions),
        ];
      }),
    );
    return fill(table(["dataset", "metric", "model", "score", "95% interval", stripAxis(axis), "questions"], rows, [3, 4, 6]), { class: "scroll scores" }, []);
  };
  const rest = scored.filter((line) => !main.includes(line));
  if (!main.length || scored.length * DATA.models.length <= MOST_UNFOLDED) return view([...main, ...rest]);
  return [view(main), rest.length > 0 && folded(plural(rest.length, "more row"), () => view(rest))];
}

function verdictView() {
  const tones = { consistent: "good", higher: "warn", lower: "bad", none: "muted" };
  const rows = SUMMARY.verdicts.map((v, i) => [
    modelLabel(modelIndex(v.model)),
    `${v.dataset}, ${v.metric}`,
    [String(v.published), h("small", {}, v.reference)],
    h("b", {}, fixed(v.measured)),
    v.margin == null ? "–" : `±${fixed(v.margin)}`,
    [h("b", { class: tones[v.verdict] }, v.verdict), DATA.advice[i].map((line) => h("small", {}, line.trim()))],
  ]);
  return [
    table(["model", "score", "published", "measured", "margin", "verdict"], rows, [2, 3, 4]),
    caption(unique(SUMMARY.verdicts.map((v) => v.basis)).join(" ")),
  ];
}

const pairCell = (gap) => [gap.a, gap.b].map((name) => h("div", {}, shortLabel(modelIndex(name))));

function rankingView({ on, questions, expected, measured, agreement, gaps }) {
  const rows = Array.from({ length: Math.max(expected.length, measured.length) }, (_, i) => [
    measured[i] ? measured.findIndex(({ score }) => score === measured[i].score) + 1 : i + 1,
    measured[i] && modelLabel(modelIndex(measured[i].model)),
    measured[i] && h("b", {}, fixed(measured[i].score)),
    expected[i],
  ]);
  const told = gaps.filter((gap) => gap.significant).length;
  return [
    h("p", {}, `On ${on}, the order is `, h("b", {}, agreement), `. ${plural(questions, "question")} can tell apart ${told} of the ${plural(gaps.length, "pair")}.`),
    h("div", { class: "columns" }, table(["place", "measured", "score", "expected"], rows), h("div")),
    h("div", { class: "gaps" }, gapTable(gaps, ["A, then B"], (gap) => [pairCell(gap)])),
  ];
}

function usageView() {
  const rows = eachModel((model) => {
    const own = DATASETS.flatMap((dataset) => rowsOf(model, dataset).slice(0, 1));
    const total = (name) => (own.some((row) => row[name] != null) ? sum(own.map((row) => row[name] ?? 0)) : null);
    const answered = total("samples") - total("failed");
    const each = total("seconds") != null && answered ? total("seconds") / answered : null;
    const figures = ["input_tokens", "cached_tokens", "output_tokens"].map((name) => whole(total(name)));
    return [modelLabel(model), whole(answered), ...figures, fixed(each, 3), fixed(new Map(Object.entries(SUMMARY.costs)).get(DATA.models[model].name), 4)];
  });
  const header = ["model", "answers", "input tokens", "of them cached", "output tokens", "seconds an answer", "cost"];
  const priced = Object.keys(SUMMARY.costs).length ? "Cost is at the configured prices." : "Give a model `prices` to see its cost.";
  return [table(header, rows, [1, 2, 3, 4, 5, 6]), caption(`The last command took ${fixed(SUMMARY.seconds, 1)} s. ${priced}`)];
}

function disagreements() {
  const scores = (question) => unique(eachModel((model) => meanScore(question, model)).filter((score) => score != null));
  const noneRight = (question) => question.samples.every((sample) => sample.outcome !== "correct");
  return DATA.models.length > 1 ? [["models disagree", (question) => scores(question).length > 1], ["no model is right", noneRight]] : [];
}

const servedNames = () =>
  DATA.models.flatMap(({ title, settings }) => unique(Object.values(settings).map((each) => each["answered by"] ?? each.model)).filter((name) => name && name !== title));

addToHeader(
  caption([SUMMARY.stamp.replace(/^(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)\d\d$/, "Accuracy report, $1-$2-$3 $4:$5"), ...servedNames()].join(" · ")),
  !SUMMARY.complete && notice("bad", h("b", {}, "This run is incomplete. "), SUMMARY.finish_command && ["To finish: ", h("code", {}, SUMMARY.finish_command)]),
  SUMMARY.errors.map((error) => notice("bad", error)),
  confidentialNotice(),
  gateNotice(SUMMARY.gate),
  headlines(),
  DATA.comparison_page && h("p", {}, h("a", { href: `./${DATA.comparison_page}` }, "The comparison with the reference"), " is a page of its own, in the same folder."),
  tiles(),
);
addSection("Scores", scoreTable(), SUMMARY.notes.length > 0 && h("ul", { class: "notes" }, SUMMARY.notes.map((note) => h("li", {}, note))));
if (SUMMARY.verdicts.length) addSection("Verdict", verdictView());
if (SUMMARY.ranking) addSection("Ranking", rankingView(SUMMARY.ranking));
if (SUMMARY.comparisons.length) {
  addSection("Pairs", gapTables(SUMMARY.comparisons, ["A, then B", "dataset"], (gap) => [pairCell(gap), gapName(gap)]), changesTable(SUMMARY.comparisons));
}
addSubjects();
addConfusion();
whenLoaded(async (questions) => {
  addNeedles();
  addAnalysis();
  await addBrowser(questions, disagreements());
  addSection("Usage", usageView());
  addSettings();
});
