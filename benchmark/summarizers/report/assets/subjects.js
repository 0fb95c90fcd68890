// The heat map of a benchmark's subjects.

const CELL_WIDTH = 64;
const ROWS_UNDER_A_HEADING = 20;

/** `share` is from 0 to 100. `range` are the lowest and the highest of the map. */
function heatStyle(share, [lowest, highest]) {
  const middle = (lowest + highest) / 2;
  const lead = (share - middle) / Math.max(highest - middle, 15); // so that a few points do not look like a gulf
  return shaded(lead < 0 ? "--weak" : "--strong", Math.abs(lead));
}

function heatCell(model, name, range) {
  const row = rowOf(model, name);
  if (!row) return h("span", { class: "heat muted" }, "–");
  if (row.value == null) return browseLink({ model, subject: name }, "unfinished", { class: "heat unfinished" });
  const words = `${DATA.models[model].title} on ${name}: ${fixed(row.value)} (${intervalText(row)}), ${plural(row.questions, "question")}`;
  const style = isDrawn(row) && heatStyle(percentOf(row), range);
  return browseLink({ model, subject: name }, fixed(row.value, 1), { class: "heat", style, title: words, "aria-label": words });
}

const heatRow = (label, cells, title) => h("div", { class: "row" }, h("span", { class: "subject", title }, label), cells);
const heatHeadings = (labels) => h("div", { class: "row" }, labels.map((label) => h("span", { class: "heading" }, label)));
/** `parts` stand side by side where there is room. Each has `columns` cells in a row. */
const heatGrid = (parts, columns) =>
  h("div", { class: "heat-map", style: `--cell: ${CELL_WIDTH}px; grid-template-columns: repeat(auto-fill, minmax(min(100%, ${250 + (CELL_WIDTH + 2) * columns}px), 1fr))` }, parts);

function heatMap(title, subjects) {
  const rowsOfSubject = ([name]) => eachModel((model) => rowOf(model, name)).filter(Boolean);
  const percents = subjects.flatMap(rowsOfSubject).filter(isDrawn).map((row) => percentOf(row));
  const range = [Math.min(...percents), Math.max(...percents)];
  const mean = (subject) => sum(rowsOfSubject(subject).map((row) => row.value)) / rowsOfSubject(subject).length;
  const isFinished = (subject) => rowsOfSubject(subject).every((row) => row.value != null);
  const part = (heading, some) =>
    h(
      "div",
      {},
      heatHeadings([heading, ...eachModel((model) => [swatch(seriesColor(model)), SHORT_TITLES[model]])]),
      some.map(([name, label]) => heatRow(label.replaceAll("_", " "), eachModel((model) => heatCell(model, name, range)), name)),
    );
  const ranked = subjects.filter(isFinished).sort((one, other) => mean(other) - mean(one));
  const unfinished = subjects.filter((subject) => !isFinished(subject));
  const count = Math.ceil(ranked.length / ROWS_UNDER_A_HEADING);
  const size = Math.ceil(ranked.length / count);
  const parts = Array.from({ length: count }, (_, i) => part("subject", ranked.slice(i * size, (i + 1) * size)));
  return [
    title && h("h3", {}, title),
    unfinished.length > 0 && [heatGrid(part("unfinished, so not ranked", unfinished), DATA.models.length), h("br")],
    heatGrid(parts, DATA.models.length),
  ];
}

function addSubjects() {
  const alone = BENCHMARKS.filter(([, datasets]) => datasets.length === 1).map(([name]) => [name, name]);
  const maps = [...SUBJECTS.filter(([, own]) => !own.every(([, label]) => NEEDLE.test(label))), ...(alone.length > MOST_CHARTS ? [["datasets", alone]] : [])];
  if (!maps.length) return;
  addSection("Subjects", caption("From the best, in blue, to the worst, in orange. Choose a score to read its samples."), maps.map(([name, own]) => heatMap(BENCHMARKS.length > 1 && name, own)));
}
