// A check of a deployment: each finding with its evidence, and where replies part from the reference's.

const TONES = { pass: "good", fail: "bad", "cannot measure": "warn", skipped: "muted" };
const precise = (value) => (value == null ? "–" : Number(value.toPrecision(2)).toString());
const visible = (token) => (token === "" ? "∎" : token.replaceAll("\n", "↵"));

function example({ prompt, replies }) {
  const shown = Object.entries(replies).map(([label, text]) => h("div", {}, muted(label), h("pre", {}, text)));
  return h("div", { class: "example" }, h("pre", { class: "asked" }, prompt), h("div", { class: "columns" }, shown));
}

function finding({ name, status, evidence, fix, examples }) {
  return h(
    "div",
    { class: "finding", id: `check-${name}` },
    h("div", {}, h("b", {}, name), h("div", { class: TONES[status] }, status)),
    h(
      "div",
      {},
      h("p", {}, evidence),
      fix && caption("Usual fix: ", fix),
      examples.length > 0 && folded(plural(examples.length, "example"), () => h("div", {}, examples.map(example))),
    ),
  );
}

/** A token, shaded from the limit up to a hundred times it. */
function shaded(text, kl, limit, kind = "token") {
  const heat = kl > limit ? Math.min(1, 0.2 + Math.log10(kl / limit) / 2.5) : 0;
  const title = kl == null ? "not measured" : `KL ${precise(kl)}`;
  return h("span", { class: kind, style: `--heat: ${Math.round(heat * 55)}%`, title }, visible(text));
}

function replyPair(row, limit) {
  const last = row.places.at(-1);
  const parts = last && last.token !== last.other;
  const shared = parts ? row.places.slice(0, -1) : row.places;
  const line = (role, chosen) => [
    muted(role),
    h(
      "code",
      {},
      shared.map(({ token, kl }) => shaded(token, kl, limit)),
      parts && shaded(chosen, last.kl, limit, "token parting"),
      muted(row[role].rest.replaceAll("\n", "↵")),
    ),
  ];
  const likeliest = (role) =>
    table(
      [role, "probability"],
      row[role].top.map(([token, logprob]) => [h("code", {}, visible(token)), `${fixed(100 * Math.exp(logprob), 1)}%`]),
      [1],
    );
  const counts = [row.reference.prompt_tokens, row.server.prompt_tokens];
  return h(
    "div",
    { class: "pair" },
    h("h3", {}, row.prompt),
    counts[0] !== counts[1] && h("p", { class: "bad" }, `Prompt tokens: ${whole(counts[0])} on the reference, ${whole(counts[1])} here.`),
    h("div", { class: "lines" }, line("reference", last?.token), line("server", last?.other)),
    parts && folded(`They part at token ${row.places.length}`, () => h("div", { class: "columns" }, ["reference", "server"].map(likeliest))),
  );
}

function fidelity({ kl, kl_ci95, max_kl, top1_agreement, noise_floor, positions, replies }) {
  const worst = (row) => Math.max(0, ...row.places.map((place) => place.kl ?? 0));
  addToHeader(
    h(
      "div",
      { class: "tiles" },
      tile("Mean KL", precise(kl), kl_ci95 && `95% interval ${kl_ci95.map(precise).join(" to ")}; limit ${max_kl}`),
      tile("Top-1 agreement", top1_agreement == null ? "–" : `${fixed(100 * top1_agreement, 1)}%`, plural(positions, "position")),
      tile("Noise floor", precise(noise_floor), "the reference against itself, under load"),
    ),
  );
  addSection(
    "Where replies part",
    caption("The furthest come first. A token is shaded where its KL is above the limit, and boxed where the replies part. Grey text is not compared. ∎ is the end of the turn, or a part of a character."),
    replies.toSorted((a, b) => worst(b) - worst(a)).map((row) => replyPair(row, max_kl)),
  );
}

addToHeader(
  DATA.sides.map(([role, side]) => caption(`${role}: ${side}`)),
  notice(decisionTone(DATA), DATA.conclusion),
  DATA.errors.map((error) => notice("bad", error)),
);
addSection("Checks", DATA.checks.map(finding));
for (const { figures } of DATA.checks) if (figures.replies) fidelity(figures);
pageIsReady();
