// Two load tests: each metric's change from A to B, with its interval.

const TONES = { better: "good", worse: "bad", "worse, within the margin": "warn", "worse, perhaps within the margin": "warn" };

function changes([header, ...rows], { differences, verdicts }) {
  const axis = ticks(...[Math.min, Math.max].map((end) => end(0, ...differences.flatMap((each) => each.ci95 ?? each.change))));
  const cells = rows.map((row, i) => {
    const tone = TONES[verdicts[i]] ?? "muted";
    const picture = strip(axis, differences[i].change, differences[i].ci95, `var(--${tone})`, 0);
    return [...row.slice(0, -1), h("span", { class: tone }, verdicts[i]), picture];
  });
  return table([...header, stripAxis(axis)], cells, [1, 2, 3, 4]);
}

addToHeader(
  DATA.sides.map((side) => h("p", {}, side)),
  DATA.closing.map((line, i) => notice(i ? "muted" : decisionTone(DATA), line)),
  caption(DATA.caveat),
);
for (const { title, grids: [figures, settings], pair } of DATA.pairs) {
  const notes = pair.notes.map((note) => notice("warn", note));
  addSection(title, notes, changes(figures, pair), settings && [h("br"), table(settings[0], settings.slice(1))]);
}
pageIsReady();
