// The page of a load test: the run's loads side by side, then one of them in detail.

const [BLUE, ORANGE, TEAL] = [0, 1, 2].map(seriesColor);
const MEANINGS = {
  TTFT: "time to the first content",
  TPOT: "time per output token",
  ITL: "gap between chunks",
  E2EL: "time to the end of the reply",
};

/** By `slo_met`, which is null where the requests were too few to show it. */
const SLO_STATES = new Map([
  [true, { tone: "good", word: "met" }],
  [false, { tone: "bad", word: "missed" }],
  [null, { tone: "warn", word: "inconclusive" }],
]);

const nameOf = ({ model, served }) => (served && served !== model ? `${served} (${model})` : model);
const columns = (...charts) => h("div", { class: "columns" }, charts);
const withUnit = (value, digits, unit) => (value == null ? "not measured" : `${fixed(value, digits)} ${unit}`);

/** The first row is the header, and all but the first `labels` columns are numbers. */
function grid([header, ...rows], labels) {
  return table(header, rows, [...header.keys()].slice(labels));
}

/** `lines` are [name, color, values]; one without values is left out. `window` is the stage that was measured. */
function overTime({ seconds, window }, title, yLabel, lines) {
  const series = lines
    .filter(([, , values]) => values)
    .map(([name, color, values]) => ({ name, color, points: values.map((value, i) => [seconds[i], value]) }));
  const xLabel = window ? `seconds; measured from ${fixed(window[0], 1)} to ${fixed(window[1], 1)}` : "seconds";
  return series.length > 0 && lineChart({ title, xLabel, yLabel, series });
}

function requestRates(load) {
  return overTime(load, "Request rate", "req/s", [
    ["due", "var(--muted)", load.due],
    ["sent", ORANGE, load.sent],
    ["succeeded", BLUE, load.succeeded],
    ["failed", "var(--bad)", load.failed],
  ]);
}

function timeline({ timeline: rows, report }) {
  const phases = [
    { name: "waiting in the client", color: "var(--muted)" },
    { name: "before the first content", color: ORANGE },
    { name: "receiving", color: BLUE },
    { name: "failed", color: "var(--bad)" },
  ];
  const axes = {
    title: "Request timeline" + (rows.length < report.samples ? `, a sample of ${rows.length}` : ""),
    xLabel: "seconds",
    yLabel: "request",
    xTicks: ticks(0, Math.max(...rows.map((row) => row[4]))),
    yTicks: ticks(0, Math.max(4, report.samples), 4),
    entries: phases,
  };
  return chart(axes, (x, y) => {
    const thickness = Math.min(6, Math.max(0.6, (0.75 * (y(0) - y(report.samples))) / rows.length));
    return rows.map(([place, start, sent, first, end, cause]) => {
      const bar = (from, to, phase) =>
        svg("line", { x1: x(from), x2: x(to), y1: y(place + 1), y2: y(place + 1), stroke: phases[phase].color, "stroke-width": thickness });
      const bars = cause ? [bar(sent, end, 3)] : [bar(sent, first ?? end, 1), bar(first ?? end, end, 2)];
      return svg("g", {}, svg("title", {}, `request ${place + 1}: ${cause ?? fixed((end - start) * 1000, 1) + " ms"}`), bar(start, sent, 0), bars);
    });
  });
}

const sloLimit = (check) => ({ value: check.bound, label: `SLO ${check.objective}` });

function sloBanner({ slo, slo_met }) {
  const measured = (check) => `${check.objective} (${withUnit(check.value, 1, check.unit)})`;
  const told = slo.filter((check) => check.met === slo_met).map(measured).join(", ") || "the load ended early";
  const { tone, word } = SLO_STATES.get(slo_met);
  return slo.length > 0 && notice(tone, h("b", {}, `The SLO is ${word}: `), `${told}.`);
}

function percentiles({ slo }, [name, points]) {
  const limits = slo.filter((check) => check.metric === name).map(sloLimit);
  const series = [{ name, color: BLUE, points }];
  return lineChart({ title: `${name}: ${MEANINGS[name]}`, xLabel: "percentile", yLabel: "ms", series, limits });
}

function tiles({ metrics, common, samples, failed, slo, slo_met }) {
  const latency = (name) =>
    tile(`Mean ${name}`, withUnit(metrics[name].Average, 1, "ms"), metrics[name].N > 0 && `p99 ${fixed(metrics[name].P99, 1)} ms`);
  return h(
    "div",
    { class: "tiles" },
    tile("Output tokens", withUnit(common["Output Token Throughput"], 0, "/s"), `at a mean concurrency of ${fixed(common.Concurrency, 1)}`),
    latency("TTFT"),
    latency("TPOT"),
    tile("Requests", withUnit(common["Request Throughput"], 2, "/s"), `${whole(samples)} sent, ${whole(failed)} failed`),
    slo.length > 0 && tile("Goodput", withUnit(common.Goodput, 2, "/s"), `the SLO is ${SLO_STATES.get(slo_met).word}`),
  );
}

/** The content of each section that shows one load. */
const SECTIONS = {
  Load: ({ report, about }) => [caption(about), sloBanner(report), report.notes.map((note) => notice("warn", note)), tiles(report)],
  Latency: (load) => columns(Object.entries(load.percentiles).map((latency) => percentiles(load.report, latency))),
  "Over time": (load) =>
    columns(
      overTime(load, "Output throughput", "token/s", [["output tokens", BLUE, load.tokens]]),
      overTime(load, "Concurrency", "requests", [
        ["at the server", BLUE, load.at_server],
        ["waiting in the client", ORANGE, load.waiting],
      ]),
      requestRates(load),
      timeline(load),
    ),
  Figures: ({ tables }) => [
    grid(tables.metrics, 2),
    h("br"),
    columns(grid(tables.common, 2), tables.slo.length > 1 && grid(tables.slo, 1)),
  ],
};

function sweepCharts(reports) {
  const sweepOf = (report) => `${nameOf(report)} on ${report.dataset}`;
  const sweeps = unique(reports.map(sweepOf));
  const level = (report) => report.level;
  const throughput = (report) => report.common["Output Token Throughput"];
  const curve = (title, xLabel, yLabel, xOf, yOf, limits) => {
    const series = sweeps.map((name, i) => ({
      name,
      color: seriesColor(i),
      points: reports
        .filter((report) => sweepOf(report) === name)
        .map((report) => [xOf(report), yOf(report)])
        .filter((point) => !point.includes(null)),
    }));
    return series.some((line) => line.points.length) && lineChart({ title, xLabel, yLabel, series, limits });
  };
  const axis = reports[0].swept === "rate" ? "req/s asked for" : "concurrency";
  // Each objective is drawn with the statistic that it bounds.
  const bounded = reports[0].slo.filter((check) => check.unit === "ms");
  const measured = (check) => (report) => report.slo.find(({ objective }) => objective === check.objective)?.value ?? null;
  const unbounded = ["TTFT", "TPOT"].filter((name) => !bounded.some((check) => check.metric === name && check.stat === "P99"));
  return columns(
    bounded.map((check) => curve(`${check.metric}, ${check.stat.toLowerCase()}`, axis, "ms", level, measured(check), [sloLimit(check)])),
    curve("Output throughput", axis, "token/s", level, throughput),
    curve("Latency against throughput", "output token/s", "mean E2EL, ms", throughput, (report) => report.metrics.E2EL.Average),
    unbounded.map((name) => curve(`${name}, p99`, axis, "ms", level, (report) => report.metrics[name].P99)),
    curve("Request throughput", axis, "req/s", level, (report) => report.common["Request Throughput"]),
    curve("Goodput", axis, "req/s", level, (report) => report.common.Goodput ?? null),
  );
}

function showRun({ loads, overview, verdicts, errors }) {
  const reports = loads.map((load) => load.report);
  const swept = reports.filter((report) => report.swept);
  const isTold = (error) => verdicts.some(({ model, dataset }) => error.startsWith(`${model} on ${dataset} meets the SLO`));
  addToHeader(errors.filter((error) => !isTold(error)).map((error) => notice("bad", error)), verdicts.map(({ level, text }) => notice(level == null ? "bad" : "good", text)));
  if (loads.length > 1) addSection(swept.length ? "Sweep" : "All loads", grid(overview, overview[0].indexOf("concurrency")), swept.length > 0 && sweepCharts(swept));
  const places = Object.keys(SECTIONS).map((title) => addSection(title).appendChild(h("div")));
  const show = (load) => Object.values(SECTIONS).forEach((build, i) => places[i].replaceChildren(h("div", {}, build(load))));
  const best = Math.max(0, reports.findIndex((report) => report.swept && report.level === verdicts[0]?.level));
  const choices = reports.map((report, i) => h("option", { value: i }, `${report.name}: ${nameOf(report)}`));
  const choice = h("select", { "aria-label": "The load to show", hidden: loads.length === 1 }, choices);
  const follow = ({ load }) => {
    choice.value = loads[Number(load)] ? Number(load) : best;
    show(loads[choice.value]);
  };
  choice.addEventListener("change", () => {
    address.set("load", { load: choice.value });
    follow(address.values());
  });
  places[0].before(choice);
  address.onChange(follow);
  follow(address.values());
}

if (DATA.rates) addSection("Schedule", requestRates(DATA.rates));
else showRun(DATA);
pageIsReady();
