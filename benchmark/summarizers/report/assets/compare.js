// The comparison of two runs. Models alternate: A and B of the first pair, then of the next.

const COMPARISON = DATA.comparison;
const gapsOf = (pair) => COMPARISON.comparisons.filter((gap) => gap.a === pair.a && gap.b === pair.b);
const flipLabel = (pair, way) => `B did ${way}` + (COMPARISON.pairs.length > 1 ? ` (${pair.b})` : "");

function pairTiles(pair) {
  const gap = gapsOf(pair).find((row) => row.level === "overall");
  if (!gap) return null;
  const over = `pooled over ${plural(gap.questions, "question")}`;
  return h(
    "div",
    { class: "tiles" },
    tile(modelLabel(modelIndex(pair.a)), fixed(gap.score_a), over),
    tile(modelLabel(modelIndex(pair.b)), fixed(gap.score_b), over),
    tile("B − A", h("span", { class: gap.significant && gapTone(gap) }, signed(gap.difference)), `${gapInterval(gap)}, p = ${pText(gap.p_corrected)}`),
    tile("Questions that flipped", whole(gap.b_better + gap.b_worse), `B better on ${whole(gap.b_better)}, worse on ${whole(gap.b_worse)}`),
  );
}

function pairView(pair) {
  const gaps = gapsOf(pair);
  const subject = (gap) => (gap.level === "overall" ? "" : gap.dataset.replace(/ \(all questions\)$/, ""));
  const flips = (gap, way, count) =>
    browseLink({ subject: subject(gap), questions: flipLabel(pair, way) }, count, { title: `Show where B did ${way}` });
  return [
    COMPARISON.pairs.length > 1 && h("h3", {}, `${pair.a} against ${pair.b}`),
    pair.findings.map((finding) => h("p", {}, finding)),
    gaps.length > 0 && gapTables(gaps, ["dataset"], (gap) => [gapName(gap)], flips),
    changesTable(gaps),
  ];
}

function changesView(pair) {
  const where = ({ datasets }) => (datasets.length > 3 ? plural(datasets.length, "dataset") : datasets.join(", "));
  const header = ["setting", modelLabel(modelIndex(pair.a)), modelLabel(modelIndex(pair.b)), "on"];
  const view = (changes) => table(header, changes.map((change) => [change.setting, settingText(change.a), settingText(change.b), where(change)]));
  const [few, many] = [false, true].map((long) => [...groupBy(pair.settings, (change) => change.setting)].filter(([, own]) => own.length > 4 === long));
  if (!pair.settings.length) return caption(`${pair.a} and ${pair.b} differ in no recorded setting.`);
  return [
    few.length > 0 && view(few.flatMap(([, own]) => own)),
    many.map(([name, own]) => folded(`${name}, in ${own.length} ways`, () => view(own))),
  ];
}

function flipKinds(pair) {
  const [a, b] = [pair.a, pair.b].map(modelIndex);
  const gain = (question) => meanScore(question, b) - meanScore(question, a);
  return [
    [flipLabel(pair, "worse"), (question) => gain(question) < 0],
    [flipLabel(pair, "better"), (question) => gain(question) > 0],
  ];
}

addToHeader(
  caption(`Run A is ${COMPARISON.run_a}, and run B is ${COMPARISON.run_b}`),
  headlines(),
  gateNotice(COMPARISON.gate ?? COMPARISON),
  confidentialNotice(),
  COMPARISON.pairs.map(pairTiles),
);
addSection("Differences", COMPARISON.pairs.map(pairView), COMPARISON.notes.map((note) => notice("muted", note)));
addSection("Settings that differ", COMPARISON.pairs.map(changesView));
whenLoaded(async (questions) => {
  const kinds = COMPARISON.pairs.flatMap(flipKinds);
  await addBrowser(questions, kinds, { questions: kinds.find(([, test]) => questions.some(test))?.[0] });
  addSettings();
});
