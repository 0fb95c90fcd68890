// What the marks of a run show: where points went, how long the replies were, and what repeats are worth.

const MOST_CHARTS = 6;
/** Each benchmark as {name, subject, blocks}; all as one where there are many. */
const TOPICS = (BENCHMARKS.length <= MOST_CHARTS ? BENCHMARKS : [[null, DATASETS]]).map(([name, datasets]) => ({
  name: name ?? "all datasets",
  subject: name ?? "",
  blocks: DATA.blocks.filter((block) => datasets.includes(block.dataset)),
}));

/** Each model's part of a topic, as {model, blocks, samples}. */
const byModel = (topic) =>
  [...groupBy(topic.blocks, (block) => block.model)].map(([model, blocks]) => ({ model, blocks, samples: blocks.flatMap((block) => block.samples) }));
const seriesOf = (model) => ({ name: DATA.models[model].title, color: seriesColor(model) });
const outcomeColor = (outcome) => `var(--${outcome})`;

function lostPoints() {
  const datasetsWith = (outcome) => unique(DATA.blocks.filter((block) => block.samples.some((sample) => sample.outcome === outcome)).map((block) => block.dataset));
  const [anyPartial, ungraded] = [datasetsWith("partial").length > 0, datasetsWith("ungraded")];
  const causes = OUTCOMES.slice(1).flatMap((outcome) => (outcome === "wrong" && anyPartial ? ["partial", outcome] : outcome));
  const rows = TOPICS.flatMap((topic) =>
    byModel(topic).map(({ model, samples }, i) => {
      const graded = samples.filter((sample) => sample.outcome !== "ungraded");
      const pointsOf = (some, share) => (100 * sum(some.map(({ score = 0 }) => share(score)))) / samples.length;
      const byOutcome = groupBy(graded, (sample) => sample.outcome);
      const lost = (outcome) => pointsOf(byOutcome.get(outcome) ?? [], (score) => 1 - score);
      const piece = (outcome, points) => h("span", { style: `width: ${points}%; background: ${outcomeColor(outcome)}` });
      const bar = h("div", { class: "bar" }, piece("correct", pointsOf(graded, (score) => score)), causes.map((cause) => piece(cause, lost(cause))));
      const figures = causes.map((outcome) => {
        const count = byOutcome.get(outcome)?.length;
        const title = `Show the ${plural(count, `${outcome} sample`)}`;
        return count ? browseLink({ model, subject: topic.subject, outcome }, fixed(lost(outcome)), { title }) : muted("–");
      });
      return [i === 0 && h("b", {}, topic.name), shortLabel(model), bar, ...figures];
    }),
  );
  const heads = ["correct", ...causes].map((outcome) => h("span", { class: "model" }, swatch(outcomeColor(outcome)), outcome));
  return [
    caption("Points out of 100, with every sample counted alike. Failed samples are not wrong: they have no answer yet. Choose a figure to read its samples."),
    table(["dataset", "model", ...heads], rows, causes.map((_, i) => i + 3)),
    ungraded.length > 0 &&
      caption(`Right and wrong are not known for ${ungraded.join(", ")}: the evaluator scores only the whole dataset. Let its \`score\` return \`details\`, with \`correct\` for each question.`),
  ];
}

function lengthChart(topic) {
  const models = byModel(topic)
    .map((part) => ({ ...part, lengths: Float64Array.from(part.samples.flatMap((sample) => sample.output_tokens ?? [])).sort() }))
    .filter(({ lengths }) => lengths.at(-1) > 0); // likelihood scoring generates nothing
  if (!models.length) return null;
  const limitsOf = ({ model, blocks }) => blocks.flatMap((block) => DATA.models[model].settings[block.dataset].max_out_len ?? []);
  const limits = unique(models.flatMap(limitsOf));
  const longest = Math.max(...models.map(({ lengths }) => lengths.at(-1)));
  const near = limits.filter((limit) => limit <= 4 * longest); // a far limit would squeeze the bars into one
  const xTicks = ticks(0, Math.max(5, longest, ...near));
  const width = Math.max(1, Math.ceil(xTicks.at(-1) / (models.length > 2 ? 25 : 50)));
  const shares = models.map(({ lengths }) => {
    const bins = Array(Math.ceil(xTicks.at(-1) / width)).fill(0);
    for (const length of lengths) bins[Math.max(0, Math.ceil(length / width) - 1)] += 100 / lengths.length;
    return bins;
  });
  const axes = { xTicks, yTicks: ticks(0, Math.max(...shares.flat()), 4), xLabel: "output tokens", yLabel: "% of replies" };
  const figure = chart({ title: topic.name, ...axes }, (x, y) => [
    shares.map((bins, i) =>
      bins.map((share, bin) => {
        const place = { x: x((bin + i / models.length) * width), width: Math.max(1, (x(width) - x(0)) / models.length - 1), y: y(share), height: y(0) - y(share) };
        const words = `${fixed(share, 1)}% have up to ${whole((bin + 1) * width)} tokens`;
        return share > 0 && svg("rect", { ...place, fill: seriesColor(models[i].model) }, svg("title", {}, words));
      }),
    ),
    near.map((limit) => [
      svg("line", { class: "rule", x1: x(limit), x2: x(limit), y1: y(0), y2: 16 }),
      svg("text", { x: x(limit), y: 11, "text-anchor": "end" }, `limit ${whole(limit)}`),
    ]),
  ]);
  const rows = models.map((part) => {
    const at = (share) => whole(part.lengths[Math.ceil(share * part.lengths.length) - 1]);
    return [modelLabel(part.model), at(0.5), at(0.95), at(1), unique(limitsOf(part)).map(whole).join(", ") || "the server's"];
  });
  return h("div", { class: "columns lengths" }, figure, table(["model", "median", "95%", "longest", "limit"], rows, [1, 2, 3, 4]));
}

/** The unbiased estimate for each k up to the number of repeats, as in the table. */
function passPoints(blocks) {
  const questions = blocks.flatMap((block) => [...groupBy(block.samples.filter((sample) => sample.score != null), (sample) => sample.question).values()]);
  const [totals, counts] = [[], []];
  for (const samples of questions) {
    const [chances, forms] = [[], []];
    for (const form of groupBy(samples, (sample) => sample.id).values()) {
      const misses = form.filter((sample) => !sample.passed).length;
      for (let k = 0, allMiss = 1; k < form.length; k++) {
        allMiss *= Math.max(0, misses - k) / (form.length - k);
        [chances[k], forms[k]] = [(chances[k] ?? 0) + 1 - allMiss, (forms[k] ?? 0) + 1];
      }
    }
    chances.forEach((chance, k) => ([totals[k], counts[k]] = [(totals[k] ?? 0) + chance / forms[k], (counts[k] ?? 0) + 1]));
  }
  return totals.map((total, k) => [k + 1, (100 * total) / counts[k]]);
}

function passChart(topic) {
  const repeated = (block) => DATA.summary.rows.some((row) => row.dataset === block.dataset && row.model === DATA.models[block.model].name && /^avg@/.test(row.metric));
  const series = byModel({ blocks: topic.blocks.filter(repeated) }).map(({ model, blocks }) => ({ ...seriesOf(model), points: passPoints(blocks) }));
  const most = Math.max(0, ...series.map(({ points }) => points.length));
  const xTicks = Array.from({ length: most }, (_, k) => k + 1);
  return most > 1 && lineChart({ title: topic.name, xLabel: "k", yLabel: "pass@k", series, xTicks, yTicks: ticks(0, 100) });
}

function addAnalysis() {
  const passes = TOPICS.map(passChart).filter(Boolean);
  if (passes.length) addSection("Repeats", caption("The chance that at least one of k samples is right."), h("div", { class: "columns" }, passes));
  addSection("Lost points", lostPoints());
  const lengths = TOPICS.map(lengthChart).filter(Boolean);
  addSection("Reply lengths", lengths.length ? lengths : caption("No generated reply came with a count of its tokens."));
}
