// The sample browser: filters, search and pages of questions.

const PAGE_SIZE = 20;

/** Shows the browser with these filters, and all others cleared. */
let browse = () => {};

function selectionNotice(samples) {
  const stored = samples.filter((sample) => sample.line);
  const share = (some) => `${whole(some.filter((sample) => sample.pack != null).length)} of ${whole(some.length)}`;
  const [lost, earned] = [false, true].map((right) => stored.filter((sample) => sample.passed === right));
  return (
    stored.some((sample) => sample.pack == null) &&
    notice(
      "muted",
      `This page holds a selection of the replies, failures first: ${share(lost)} that lost points, and ${share(earned)} correct ones. `,
      "Scores, charts and filters cover every sample. The rest of the text is in the run's predictions folder.",
    )
  );
}

/** `kinds` are [label, test of a question] for the "Questions" filter; `start` are the filters where the address has none. */
async function addBrowser(questions, kinds, start = {}) {
  const samples = questions.flatMap((question) => question.samples);
  const repeatsDiffer = (question) =>
    [...groupBy(question.samples, (sample) => sample.block.model).values()].some((own) => unique(own.map((sample) => sample.outcome)).length > 1);
  if (questions.some(repeatsDiffer)) kinds = [...kinds, ["repeats disagree", repeatsDiffer]];
  const parts = groupBy(samples.filter(partOf), (sample) => sample.block.dataset);
  const subjects = BENCHMARKS.flatMap(([name, datasets]) => [
    ...(datasets.length > 1 ? [[name, name]] : []),
    ...datasets.flatMap((dataset) => [
      [dataset, shortName(dataset)],
      ...unique((parts.get(dataset) ?? []).map((sample) => sample.category)).map((part) => [`${dataset}_${part}`, `${dataset}: ${part}`]),
    ]),
  ]);
  const outcomes = unique([...OUTCOMES, ...samples.map((sample) => sample.outcome)]);
  const choice = (all, options) => h("select", { onchange: () => go(filters()) }, [["", all], ...options].map(([value, text]) => h("option", { value }, text)));
  let typing;
  const controls = {
    model: choice("all", SHORT_TITLES.map((title, i) => [i, title])),
    subject: choice("all", subjects),
    outcome: choice("all", [["lost", "any but correct"], ...outcomes.map((outcome) => [outcome, outcome])]),
    questions: choice("all", kinds.map(([label]) => [label, label])),
    search: h("input", { type: "search", placeholder: "questions, replies, or a label such as law #3 ( / )" }),
  };
  const status = h("span", { id: "count", role: "status" });
  const list = h("div", { id: "questions" });
  const [previous, next] = [["Previous", -1], ["Next", 1]].map(([text, step]) => h("button", { type: "button", onclick: () => go({ ...filters(), page: page + step + 1 }) }, text));
  const labels = Object.entries(controls).map(([name, control]) =>
    h("label", { class: name, hidden: control.options?.length === 1 }, h("span", {}, name), fill(control, { id: `filter-${name}` }, [])),
  );
  const section = addSection(
    "Samples",
    selectionNotice(samples),
    DATA.partly_rendered && caption("Only the first replies have their Markdown and maths typeset, beginning with those that lost points."),
    h("div", { class: "filters" }, labels),
    h("div", { class: "pager" }, status, DATA.models.length > 1 && legend(DATA.models.map((model, i) => ({ name: model.title, color: seriesColor(i) }))), previous, next),
    list,
  );
  let [shown, page, turn, matches] = [[], 0, 0, null];
  let selected, drawn; // the filters behind `shown`, and the values of the address that the list follows
  const filters = () => Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.value]));
  /** With no value in the address the page would go back to `start`, so the view of everything names its page. */
  const remember = (values, replaces) => address.set("samples", Object.values(values).some(Boolean) ? values : { page: 1 }, replaces);

  /** The address names the last question that was opened. */
  function toggled(key, isOpen) {
    if (!isOpen && address.values().open !== key) return;
    remember({ ...filters(), page: page ? page + 1 : "", open: isOpen ? key : "" }, !isOpen);
    drawn = JSON.stringify(address.values());
  }

  function begin() {
    const mine = ++turn;
    list.setAttribute("aria-busy", true);
    return () => mine !== turn;
  }

  async function show(wanted, open) {
    const stale = begin();
    const place = open ? shown.findIndex((question) => keyOf(question) === open) : -1;
    page = place >= 0 ? Math.floor(place / PAGE_SIZE) : Math.max(0, Math.min(wanted, Math.ceil(shown.length / PAGE_SIZE) - 1));
    const first = page * PAGE_SIZE;
    const view = (question) => questionView(question, { model: controls.model.value, matches, open, toggled });
    const views = await Promise.all(shown.slice(first, first + PAGE_SIZE).map(view));
    if (stale()) return;
    list.replaceChildren(...views);
    scrollToAnswers(list);
    status.textContent = shown.length ? `${whole(first + 1)} to ${whole(first + views.length)} of ${plural(shown.length, "question")}` : "No question matches.";
    const focused = document.activeElement;
    [previous.disabled, next.disabled] = [page === 0, first + PAGE_SIZE >= shown.length];
    if (focused.disabled) (focused === next ? previous : next).focus();
    list.setAttribute("aria-busy", false);
  }

  /** False if a later choice took its place. */
  async function select() {
    const stale = begin();
    previous.disabled = next.disabled = true;
    const [model, subject, outcome, kind, words] = Object.values(controls).map((control) => control.value);
    const datasets = new Set(new Map(BENCHMARKS).get(subject) ?? [subject]);
    let test = (sample) =>
      (model === "" || sample.block.model === Number(model)) &&
      (!subject || datasets.has(sample.block.dataset) || partOf(sample) === subject) &&
      (!outcome || sample.outcome === outcome || (outcome === "lost" && sample.outcome !== "correct"));
    const candidates = kind ? questions.filter(new Map(kinds).get(kind)) : questions;
    if (words.trim()) {
      status.textContent = "Searching…";
      const found = await searchSamples(candidates.flatMap((question) => question.samples.filter(test)), words.trim(), stale);
      if (stale()) return false;
      test = (sample) => found.has(sample);
    }
    const readable = (question) => question.samples.some((sample) => sample.pack != null && test(sample));
    const matching = candidates.filter((question) => question.samples.some(test));
    [shown, matches] = [[...matching.filter(readable), ...matching.filter((question) => !readable(question))], test];
    return true;
  }

  async function draw(named) {
    if (drawn === JSON.stringify(named)) return;
    drawn = JSON.stringify(named);
    const values = Object.keys(named).length ? named : start;
    for (const [name, control] of Object.entries(controls)) {
      control.value = values[name] ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
    const wanted = JSON.stringify(filters());
    if (wanted !== selected && !(await select())) return;
    selected = wanted;
    await show((Number.parseInt(values.page) || 1) - 1, values.open);
  }

  function go(values, replaces = false) {
    clearTimeout(typing);
    remember(values, replaces);
    drawn = null;
    return draw(address.values());
  }

  address.onChange(draw);
  controls.search.addEventListener("input", () => {
    begin();
    clearTimeout(typing);
    const { search, open } = address.values();
    typing = setTimeout(() => go(filters(), Boolean(search) && !open), 200); // Back undoes a search, not a letter
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
    event.preventDefault();
    controls.search.focus();
  });
  browse = (values) => {
    go(values);
    controls.outcome.focus({ preventScroll: true });
    section.scrollIntoView();
  };
  await draw(address.values());
}

/** A figure that leads to the samples behind it. */
const browseLink = (filters, content, attributes = {}) =>
  h("button", { type: "button", class: "link", onclick: () => browse(filters), ...attributes }, content);
