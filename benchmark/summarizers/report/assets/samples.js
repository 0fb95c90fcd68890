// The samples that samples.py embedded. Marks are read at once, and replies when they are needed.

const OUTCOMES = ["correct", "wrong", "truncated", "unparsed", "rejected", "failed"];
const BENCHMARKS = Object.entries(DATA.benchmarks);
const DATASETS = BENCHMARKS.flatMap(([, datasets]) => datasets);
const MOST_CACHED_PACKS = 48;
const LONGEST_WHOLE_TITLE = 24;
const BLANK_REFERENCES = /^\[(''|"")(, \1)*\]$/; // the gold of a conversation that has none

const modelIndex = (name) => DATA.models.findIndex((model) => model.name === name);
const modelLabel = (index) => h("span", { class: "model" }, swatch(seriesColor(index)), DATA.models[index].title);
const shortLabel = (index) => h("span", { class: "model", title: DATA.models[index].title }, swatch(seriesColor(index)), SHORT_TITLES[index]);
const partOf = (sample) => sample.category && `${sample.block.dataset}_${sample.category}`;

/** Each model's title; long ones without the words that all begin with, so that what differs fits. */
const SHORT_TITLES = (() => {
  const titles = DATA.models.map((model) => model.title);
  const sides = titles.map((title) => /^[AB]: /.exec(title)?.[0] ?? "");
  const words = titles.map((title, i) => title.slice(sides[i].length).split(/(?<=[-_/:])/));
  if (titles.length < 2 || titles.every((title) => title.length <= LONGEST_WHOLE_TITLE)) return titles;
  let shared = 0;
  while (words.every((own) => own.length > shared + 1 && own[shared] === words[0][shared])) shared++;
  return words.map((own, i) => sides[i] + (shared ? "…" : "") + own.slice(shared).join(""));
})();

/** A name without the words that all subjects of its benchmark begin with. */
const shortName = (() => {
  const short = new Map();
  for (const [, datasets] of BENCHMARKS.filter(([, members]) => members.length > 1)) {
    let prefix = datasets[0].replace(/[^_-]*$/, "");
    while (!datasets.every((name) => name.startsWith(prefix))) prefix = prefix.replace(/[^_-]*.$/, "");
    for (const name of datasets) short.set(name, name.slice(prefix.length) || name);
  }
  return (name) => short.get(name) ?? name;
})();

/** A rating or an F1 is a degree, and an evaluator of the whole dataset has called no single answer wrong. */
const outcomeByScore = (score) => (score == null ? "ungraded" : score <= 0 ? "wrong" : score < 1 ? "partial" : "correct");

/** Gives each block its `samples`, and returns the questions, each with its samples from every model. */
async function loadQuestions() {
  for (const block of DATA.blocks) {
    const texts = await Promise.all(block.marks.map(unpackText));
    block.samples = texts.flatMap((text) => JSON.parse(`[${text.trim().replaceAll("\n", ",")}]`));
    for (const sample of block.samples) {
      sample.block = block;
      sample.passed = sample.outcome === "correct";
      if (sample.outcome === "wrong") sample.outcome = outcomeByScore(sample.score);
      if (BLANK_REFERENCES.test(sample.gold)) sample.gold = null;
    }
    for (const [numbers, pack, rendered] of block.replies) {
      numbers.forEach((number, place) => Object.assign(block.samples[number], { pack, rendered, place }));
    }
    for (const [error, numbers] of Object.entries(block.errors)) {
      for (const number of numbers) if (block.samples[number]) block.samples[number].error = error;
    }
  }
  const blocks = groupBy(DATA.blocks, (block) => block.dataset);
  return DATASETS.flatMap((dataset) => {
    const asked = groupBy(blocks.get(dataset).flatMap((block) => block.samples), (sample) => sample.question);
    return [...asked.values()].map((samples) => ({ dataset, samples }));
  });
}

/** The mean score of one model's samples; undefined if it has none. */
function meanScore(question, model) {
  const scores = question.samples.filter((sample) => sample.block.model === model && sample.score != null);
  return scores.length ? Math.round((1e9 * sum(scores.map((sample) => sample.score))) / scores.length) / 1e9 : undefined;
}

const packLines = async (pack) => (await unpackText(pack)).split("\n");

/** Null where the prediction file has been changed since it was scored. */
function parseLine(line, sample) {
  try {
    const prediction = JSON.parse(line);
    if (!sample.line) return { id: prediction.id, origin_prompt: prediction.input ?? "", unanswered: true };
    return prediction.id === sample.id ? prediction : null;
  } catch {
    return null;
  }
}

const cachedPacks = new Map();
function cached(pack, read) {
  if (!cachedPacks.has(pack)) cachedPacks.set(pack, read(pack));
  const content = cachedPacks.get(pack);
  if (cachedPacks.size > MOST_CACHED_PACKS) cachedPacks.delete(cachedPacks.keys().next().value);
  return content;
}

const predictionOf = async (sample) => (sample.pack == null ? null : parseLine((await cached(sample.pack, packLines))[sample.place], sample));
/** What rendering.py made of the sample's texts. */
const renderedOf = async (sample) => (sample.rendered != null && (await cached(sample.rendered, unpack))[sample.place]) || {};

/** Such as "law #3". */
const labelOf = (sample) => `${sample.category ?? shortName(sample.block.dataset)} #${sample.id}`;

/** The samples that `words` name by their label, or by the end of their dataset's name. */
function labelledBy(candidates, words) {
  const spaced = (text) => text.toLowerCase().replaceAll("_", " ").trim();
  const [, name, id] = /^(.*)#\s*(\d+)$/.exec(words) ?? [];
  if (!id) return [];
  const numbered = candidates.filter((sample) => sample.id === Number(id));
  const exact = numbered.filter((sample) => spaced(labelOf(sample)) === `${spaced(name)} #${sample.id}`);
  return exact.length ? exact : numbered.filter((sample) => spaced(partOf(sample) ?? sample.block.dataset).endsWith(spaced(name)));
}

const literalPattern = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const listOf = (value) => (Array.isArray(value) ? value : []);
/** The replies of a conversation, each as {prediction, reasoning}. */
const turnsOf = (prediction) => listOf(prediction.turns).map((turn) => (turn?.prediction == null ? { prediction: turn } : turn));
/** What a likelihood run chose among. Each `text` goes on where the prompt ends. */
const optionsOf = ({ ppl_list: losses, options, loglikelihoods }) =>
  listOf(losses).map(({ label, ppl }, i) => ({ label, loss: ppl, text: options?.[i], loglikelihood: loglikelihoods?.[i] }));

/** The question, and all that came of it. */
function ownTexts(prediction, asked) {
  const replies = [prediction, ...turnsOf(prediction)].flatMap((reply) => [reply.prediction, reply.reasoning]);
  const steps = [prediction, ...listOf(prediction.messages)];
  const calls = steps.flatMap((step) => listOf(step.tool_calls)).flatMap((call) => [call.name, call.arguments]);
  return [...asked.map(({ text }) => text), ...listOf(prediction.options), ...replies, ...steps.map((step) => step.content), ...calls, prediction.error_info];
}

/** The samples among `candidates` whose texts hold `words`. It gives up, with null, once `stale()`. */
async function searchSamples(candidates, words, stale) {
  const named = labelledBy(candidates, words);
  if (named.length) return new Set(named);
  const pattern = new RegExp(literalPattern(words), "i");
  const holds = (value) => value != null && pattern.test(asText(value));
  const found = new Set(candidates.filter((sample) => [sample.answer, sample.gold, sample.rule, sample.note, sample.error].some(holds)));
  // JSON writes these characters as themselves, so a line that lacks the words need not be parsed.
  const literal = /^[\w .,:;?!()+*=-]+$/.test(words);
  const held = unique(candidates.map((sample) => sample.block)).flatMap((block) => block.samples.filter((sample) => sample.pack != null));
  const earlierHits = [];
  for (const [pack, samples] of groupBy(held, (sample) => sample.pack)) {
    const [lines, opening] = await Promise.all([packLines(pack), sharedOpening(samples[0].block)]);
    if (stale()) return null;
    for (const sample of samples) {
      const line = lines[sample.place];
      const prediction = (!literal || pattern.test(line)) && parseLine(line, sample);
      if (!prediction) continue;
      const { earlier, asked } = splitPrompt(prediction, opening);
      if (ownTexts(prediction, asked).some(holds)) found.add(sample);
      for (const { text } of earlier) if (holds(text)) earlierHits.push({ text, sample });
    }
  }
  // An earlier message is the row's own history if no other question has it. Else it is an example or an instruction.
  for (const hits of groupBy(earlierHits, ({ text }) => text).values()) {
    if (hits.every(({ sample }) => sample.question === hits[0].sample.question)) hits.forEach(({ sample }) => found.add(sample));
  }
  return new Set(candidates.filter((sample) => found.has(sample)));
}

/** The page is whole once `draw` has had the questions. */
async function whenLoaded(draw) {
  const waiting = document.querySelector("main").appendChild(caption("Reading the samples…"));
  await draw(await loadQuestions());
  waiting.remove();
  pageIsReady(address.section() === "samples" ? document.querySelector(".question[open]") : null);
}

const headlines = () => DATA.headlines.map((sentence) => h("p", { class: "headline" }, sentence));

function confidentialNotice() {
  const names = DATA.confidential.join(", ");
  return names && notice("warn", h("b", {}, "Do not publish this page. "), `It holds questions of ${names}, whose authors ask that they never appear online.`);
}
