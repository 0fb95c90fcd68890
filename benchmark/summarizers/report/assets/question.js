// A question in the sample browser, with the replies of every model and repeat.

const MOST_CHIPS = 16;
const MOST_OPEN_REPLIES = 6;
const SIGNS = { correct: "✓", wrong: "✕", truncated: "…", unparsed: "?", rejected: "⊘", failed: "!", partial: "◐", ungraded: "·" };

const outcomeChip = (outcome, text) => h("span", { class: `chip ${outcome}`, title: outcome }, SIGNS[outcome], text && ` ${text}`);
/** Names a question in the address. */
const keyOf = ({ dataset, samples }) => `${dataset}:${samples[0].id}`;

/**
 * The replies to read first: of each model one that `matches`, the best of the model that did best beside the worst
 * of each other. One model alone shows its best beside its worst, if they differ.
 */
function telling(samples, matches) {
  const ranked = [...groupBy(samples, (sample) => sample.block.model)].map(([model, own]) => {
    const wanted = own.some(matches) ? own.filter(matches) : own;
    const held = wanted.some((sample) => sample.pack != null) ? wanted.filter((sample) => sample.pack != null) : wanted;
    const byScore = (sign) => held.toSorted((one, other) => sign * ((one.score ?? 0) - (other.score ?? 0)))[0];
    return { best: byScore(-1), worst: byScore(1), mean: meanScore({ samples }, model) ?? 0 };
  });
  if (ranked.length === 1) return unique([ranked[0].best, ranked[0].worst]);
  const leader = ranked.reduce((lead, each) => (each.mean > lead.mean ? each : lead));
  return ranked.map((each) => (each === leader ? each.best : each.worst)).slice(0, MOST_OPEN_REPLIES);
}

async function questionBody(samples, matches) {
  const read = async (sample) => ({ sample, prediction: await predictionOf(sample), rendered: await renderedOf(sample), opening: await sharedOpening(sample.block) });
  const all = await Promise.all(samples.map(read));
  const shown = all.find(({ prediction }) => prediction && !prediction.unanswered) ?? all.find(({ prediction }) => prediction);
  const prompt = ({ prediction, opening, rendered }) => promptView(prediction, opening, rendered.formulas);
  const asked = ({ prediction }) => JSON.stringify([prediction.origin_prompt, prediction.options, prediction.tools]);
  const ofModel = groupBy(samples, (sample) => sample.block.model);
  const view = (sample, isOpen) => {
    const [own, each] = [ofModel.get(sample.block.model), all[samples.indexOf(sample)]];
    const place = own.length > 1 && muted(`${own.indexOf(sample) + 1}/${own.length}`);
    const label = [DATA.models.length > 1 && shortLabel(sample.block.model), place, outcomeChip(sample.outcome, sample.outcome)];
    const body = () => replyBody(each, each.prediction && asked(each) !== asked(shown) && (() => prompt(each)));
    if (isOpen) return h("details", { class: "reply", open: true }, h("summary", {}, label), body());
    return fill(folded(label, body, { class: "reply" }), { ontoggle: (event) => scrollToAnswers(event.target) }, []);
  };
  const first = telling(samples, matches);
  const others = samples.filter((sample) => !first.includes(sample));
  return [
    shown && prompt(shown),
    h("div", { class: "replies" }, first.map((sample) => view(sample, true))),
    others.length > 0 && h("div", { class: "replies others" }, others.map((sample) => view(sample, false))),
  ];
}

function resultChips(samples) {
  const chipText = (sample) => (sample.outcome === "partial" ? sampleScore(sample) : sample.answer?.length <= SHORT && sample.answer);
  return [...groupBy(samples, (sample) => sample.block.model)].map(([index, own]) => {
    const counted = () => [...groupBy(own, (sample) => sample.outcome)].map(([outcome, some]) => outcomeChip(outcome, `×${some.length}`));
    const each = () => own.map((sample) => outcomeChip(sample.outcome, own.length <= 4 && chipText(sample)));
    const colour = DATA.models.length > 1 && swatch(seriesColor(index));
    return h("span", { class: "result", title: DATA.models[index].title }, colour, own.length > MOST_CHIPS ? counted() : each());
  });
}

/** `open` is the key of the question that starts open. `toggled(key, isOpen)` hears when the reader opens or shuts it. */
async function questionView(question, { model, matches, open, toggled }) {
  const samples = question.samples.filter((sample) => model === "" || sample.block.model === Number(model));
  const [first] = samples;
  const held = samples.find((sample) => sample.pack != null) ?? first;
  const [prediction, opening] = await Promise.all([predictionOf(held), sharedOpening(held.block)]);
  const heading = h(
    "summary",
    { onclick: () => toggled(keyOf(question), !details.open) },
    h("span", { class: "where" }, labelOf(first)),
    h("span", { class: "excerpt" }, prediction ? excerpt(prediction, opening) : muted("no text in this page")),
    h("span", { class: "results" }, first.gold?.length <= SHORT && muted(`gold ${first.gold}`), resultChips(samples)),
  );
  const details = h("details", { class: "question", open: open === keyOf(question) }, heading);
  const addBody = async () => scrollToAnswers(fill(details, {}, await questionBody(samples, matches)));
  if (details.open) await addBody();
  else details.addEventListener("toggle", addBody, { once: true });
  return details;
}
