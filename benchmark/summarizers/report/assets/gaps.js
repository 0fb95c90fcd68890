// The table of paired differences.

const MOST_DIFFERING = 6;
const GAP_WIDTH = 190;
const pText = (p) => (p < 1e-300 ? "<1e-300" : p < 0.0001 ? p.toExponential(1) : String(Number(p.toPrecision(2))));
const gapTone = (gap) => (!gap.significant ? "muted" : gap.difference > 0 ? "good" : "bad");
const gapInterval = (gap) => gap.ci95.map((end) => signed(end)).join(" to ");
const gapName = (gap) => (gap.level === "subject" ? shortName(gap.dataset).replaceAll("_", " ") : h("b", {}, gap.dataset));

/** `lead(gap)` gives the cells under `header`, before the figures; `flips(gap, way, count)` may make a count a link. */
function gapTable(gaps, header, lead, flips = (gap, way, count) => count) {
  const reach = gaps.reduce((most, gap) => Math.max(most, -gap.ci95[0], gap.ci95[1]), 0);
  const axis = ticks(-reach, reach, 5);
  const rows = gaps.map((gap) => [
    ...lead(gap),
    whole(gap.questions),
    ...[gap.score_a, gap.score_b].map((score, side) => [fixed(score), gap.mean_of_subjects && h("small", {}, `${fixed(gap.mean_of_subjects[side])} by subject`)]),
    [h("b", { class: gap.significant && gapTone(gap) }, signed(gap.difference)), h("small", {}, gapInterval(gap))],
    strip(axis, gap.difference, gap.ci95, `var(--${gapTone(gap)})`, 0, GAP_WIDTH),
    [pText(gap.p_corrected), gap.p_corrected !== gap.p && h("small", {}, `alone ${pText(gap.p)}`)],
    [flips(gap, "better", `↑${whole(gap.b_better)}`), " ", flips(gap, "worse", `↓${whole(gap.b_worse)}`)],
    h("span", { class: `verdict ${gapTone(gap)}` }, gap.decision && h("b", { class: decisionTone(gap) }, `${gap.decision.toUpperCase()}: `), gap.verdict),
  ]);
  const numbers = [0, 1, 2, 3, 5, 6].map((column) => column + header.length);
  return table([...header, "questions", "A", "B", "B − A", stripAxis(axis, GAP_WIDTH), "p", "flips", "verdict"], rows, numbers);
}

/** The overall rows first, then the subjects, those that differ most clearly on top. */
function gapTables(gaps, ...layout) {
  const of = (level) => gaps.filter((gap) => gap.level === level);
  const subjects = of("subject").sort((one, other) => one.p - other.p);
  const differing = subjects.filter((gap) => gap.significant);
  const others = subjects.filter((gap) => !gap.significant);
  return h(
    "div",
    { class: "gaps" },
    caption("Paired question by question, with 95% intervals. A and B are pooled over questions; a score by subject is the mean of the subjects. Each p is corrected for the other rows of its kind (Holm). Flips count the questions on which B did better (↑) and worse (↓)."),
    gapTable([...of("overall"), ...of("benchmark"), ...differing.slice(0, MOST_DIFFERING)], ...layout),
    differing.length > MOST_DIFFERING &&
      folded(`${whole(differing.length - MOST_DIFFERING)} more with a difference`, () => gapTable(differing.slice(MOST_DIFFERING), ...layout)),
    others.length > 0 && folded(`${plural(others.length, "subject row")} with no detectable difference`, () => gapTable(others, ...layout)),
  );
}

/** What accuracy hides. */
function changesTable(gaps) {
  const known = gaps.filter((gap) => gap.changes && gap.level !== "subject");
  const percent = (value) => (value == null ? "–" : `${fixed(value, 1)}%`);
  const fromTo = (values, write) => (values ? values.map((value) => write(value)).join(" → ") : "–");
  const hasPairs = unique(known.map((gap) => `${gap.a}\n${gap.b}`)).length > 1;
  const rows = known.map(({ changes, ...gap }) => [
    [gapName(gap), hasPairs && h("small", {}, `${gap.a} → ${gap.b}`)],
    percent(changes.changed_answers),
    fromTo(changes.truncated, percent),
    fromTo(changes.unparsed, percent),
    fromTo(changes.output_tokens, whole),
  ]);
  const header = ["dataset", "answers that changed", "truncated", "unparsed", "mean output tokens"];
  return rows.length > 0 && h("div", { class: "changes" }, h("h3", {}, "What changed from A to B"), table(header, rows, [1, 2, 3, 4]));
}

/** The decision of a gate, or the conclusion of a comparison that is none. */
const gateNotice = (gate) => gate?.conclusion && notice(decisionTone(gate), h("b", {}, gate.conclusion), gate.reasons?.map((reason) => [h("br"), reason]));
