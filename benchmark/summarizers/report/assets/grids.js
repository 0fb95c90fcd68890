// Results that are a grid: a label task's confusion matrix, and recall by a prompt's length and the needle's depth.

const MOST_LABELS = 30;
const NEEDLE = /^(\d+)@(\d+)$/; // a category: tokens, and percent of the way in

const gridView = (corner, columns, rows) =>
  h(
    "div",
    { class: "scroll" },
    h(
      "table",
      { class: "matrix" },
      h("thead", {}, h("tr", {}, [corner, ...columns].map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, rows.map(([name, cells]) => h("tr", {}, h("th", { scope: "row" }, name), cells))),
    ),
  );
const shaded = (tone, share) => `background: color-mix(in oklab, var(${tone}) ${100 * share}%, var(--inset))`;

/** With many labels, a list of the commonest mistakes says more than the grid. */
function confusionView({ model, dataset, matrix }) {
  const rows = Object.entries(matrix).map(([reference, counts]) => [reference, new Map(Object.entries(counts))]);
  const labels = unique([...rows.map(([reference]) => reference), ...rows.flatMap(([, counts]) => [...counts.keys()])]);
  const heading = h("h3", {}, modelLabel(modelIndex(model)), ` on ${dataset}`);
  if (labels.length > MOST_LABELS) {
    const cells = rows.flatMap(([reference, counts]) => [...counts].map(([answer, count]) => [reference, answer, count]));
    const mistakes = cells.filter(([reference, answer]) => reference !== answer).sort((one, other) => other[2] - one[2]);
    return h("div", {}, heading, table(["reference", "most often mistaken for", "samples"], mistakes.slice(0, MOST_LABELS), [2]));
  }
  const cell = (reference, counts, answer) => {
    const count = counts.get(answer);
    const style = count && shaded(answer === reference ? "--strong" : "--weak", count / sum([...counts.values()]));
    return h("td", { style }, count ? whole(count) : muted("·"));
  };
  const lines = rows.map(([reference, counts]) => [reference, labels.map((answer) => cell(reference, counts, answer))]);
  return h("div", {}, heading, gridView("reference \\ answer", labels, lines));
}

function addConfusion() {
  const matrices = SUMMARY.confusion.filter(({ dataset }) => DATASETS.includes(dataset));
  if (matrices.length) addSection("Confusion", caption("Each row is shaded by its share of that reference's samples."), h("div", { class: "columns" }, matrices.map(confusionView)));
}

function needleView(block) {
  const cells = groupBy(block.samples, (sample) => sample.category);
  const axis = (place) => unique([...cells.keys()].map((name) => Number(NEEDLE.exec(name)[place]))).sort((one, other) => one - other);
  const cell = (length, depth) => {
    const samples = cells.get(`${length}@${depth}`) ?? [];
    const link = (text) => browseLink({ model: block.model, subject: `${block.dataset}_${length}@${depth}` }, text);
    if (!samples.length) return h("td", {}, muted("–"));
    if (samples.some((sample) => sample.outcome === "failed")) return h("td", { class: "unscored" }, link("unfinished"));
    if (samples.every((sample) => sample.outcome === "rejected")) return h("td", { class: "unscored" }, link("rejected"));
    const share = sum(samples.map((sample) => sample.score ?? 0)) / samples.length;
    return h("td", { style: shaded(share < 0.5 ? "--weak" : "--strong", Math.abs(2 * share - 1)) }, link(whole(100 * share)));
  };
  const rows = axis(2).map((depth) => [`${depth}%`, axis(1).map((length) => cell(length, depth))]);
  return h("div", {}, h("h3", {}, modelLabel(block.model), ` on ${block.dataset}`), gridView("depth \\ tokens", axis(1).map(whole), rows));
}

function addNeedles() {
  const blocks = DATA.blocks.filter(({ samples }) => samples.length && samples.every((sample) => NEEDLE.test(sample.category)));
  const about = "How often the planted fact was recalled, in percent. The server refused the prompts of a rejected cell. Choose a cell to read its samples.";
  if (blocks.length) addSection("Recall", caption(about), h("div", { class: "columns" }, blocks.map(needleView)));
}
