// A prompt: its question in sight, and the examples before it folded away.

const LONGEST_CUE = 60;

/** A prompt as {role, text, parts}; plain text has no role, and only a message with images has parts. */
function messagesOf(prompt) {
  return (Array.isArray(prompt) ? prompt : [prompt]).map((message) => {
    const said = message?.prompt ?? message?.content ?? message ?? "";
    const parts = Array.isArray(said) ? said : null;
    return { role: message?.role, text: parts ? parts.map((part) => part?.text ?? "").join("") : asText(said), parts };
  });
}

/** The messages before the question, and those from it on: one, or each turn of a conversation. */
function splitMessages(prediction) {
  const messages = messagesOf(prediction.origin_prompt);
  const turns = listOf(prediction.messages).length ? 1 : turnsOf(prediction).length;
  const asks = messages.flatMap(({ role }, place) => (role === "HUMAN" ? place : []));
  const start = (turns > 1 ? asks.at(-turns) : null) ?? asks.at(-1) ?? -1;
  return [messages.slice(0, start), messages.slice(start).filter(({ role, text }) => text || role !== "BOT")];
}

/** The whole lines that a dataset's first, middle and last questions all begin with. */
function sharedOpening(block) {
  const find = async () => {
    const held = block.samples.filter((sample) => sample.pack != null);
    const spread = [0, held.length >> 1, held.length - 1].flatMap((place) => held[place] ?? []);
    const predictions = (await Promise.all(spread.map(predictionOf))).filter(Boolean);
    const [first, ...others] = unique(predictions.map((each) => splitMessages(each)[1][0]?.text ?? ""));
    let length = 0;
    while (others.length && length < first.length && others.every((other) => other[length] === first[length])) length++;
    return length ? first.slice(0, first.lastIndexOf("\n", length - 1) + 1) : "";
  };
  return (block.opening ??= find());
}

/**
 * Where the question begins in a text that also holds examples. Fixed examples are the `opening` that all share.
 * Examples that were chosen for each question each have the prompt's last line, such as "Answer:", filled in.
 */
function questionStart(text, opening) {
  const isShared = text.startsWith(opening) && opening.trim().includes("\n");
  const lines = text.trimEnd().split("\n");
  const cue = lines.pop().trim();
  const answered = cue.length <= LONGEST_CUE && /[:：]/.test(cue) ? lines.flatMap((line, i) => (line.startsWith(cue) ? i : [])) : [];
  const afterExamples = answered.length > 1 ? lines.slice(0, answered.at(-1) + 1).join("\n").length + 1 : 0;
  return Math.max(isShared ? opening.length : 0, afterExamples);
}

/** {earlier, examples, asked}: the messages before the question, the text before it, and its own messages. */
function splitPrompt(prediction, opening) {
  const [earlier, [first, ...later]] = splitMessages(prediction);
  if (!first || first.parts || prediction.prompt_file) return { earlier, examples: "", asked: first ? [first, ...later] : [] };
  const start = questionStart(first.text, opening);
  const question = { ...first, text: start ? first.text.slice(start).replace(/^\n+/, "") : first.text };
  return { earlier, examples: first.text.slice(0, start), asked: [question, ...later] };
}

/** An image on the web is only named, since the page loads nothing. */
function imageView({ file, url }) {
  if (!Object.hasOwn(DATA.images, file)) return caption(url ? `An image at ${url}` : `This page has no room for the image blobs/${file}.`);
  const image = h("img", { alt: "An image in the prompt" });
  unpack(DATA.images[file]).then((source) => (image.src = source));
  return image;
}

function toolView(tool) {
  const { name, description, ...rest } = tool?.function ?? tool ?? {};
  return h("div", { class: "call" }, h("b", {}, asText(name ?? "")), " ", description && muted(asText(description)), textBlock(JSON.stringify(rest.parameters ?? rest)));
}

function promptView(prediction, opening, formulas) {
  const { earlier, examples, asked } = splitPrompt(prediction, opening);
  const options = optionsOf(prediction).filter(({ text }) => text != null);
  const tools = listOf(prediction.tools);
  const written = (text) => text?.trim() && textView(textBlock(text), typesetPrompt(text, formulas));
  const said = ({ text, parts }) => (parts ? parts.map((part) => (part?.type === "image" ? imageView(part) : written(part?.text))) : written(text));
  let turn = 0;
  const label = (role) => (asked.length === 1 ? (examples ? "Question" : "Prompt") : role === "HUMAN" ? `Turn ${++turn}` : role);
  return h(
    "div",
    { class: "prompt" },
    tools.length > 0 && folded(`${plural(tools.length, "tool")} offered`, () => tools.map(toolView), { class: "offered" }),
    earlier.length > 0 && folded(plural(earlier.length, "earlier message"), () => earlier.map((message) => labelled(message.role, said(message)))),
    examples && folded(`Examples and instructions, ${plural(examples.length, "character")}`, () => written(examples), { class: "examples" }),
    asked.map((message) => (message.text || message.parts) && labelled(label(message.role), said(message))),
    prediction.prompt_file && caption(`These are the two ends of a long prompt. All of it is in the run's blobs/${prediction.prompt_file}.`),
    options.map(({ label, text }) => labelled(`Option ${label}`, textBlock(text))),
  );
}

/** For a question's row: its own words, without an instruction that all share. */
function excerpt(prediction, opening) {
  const text = splitPrompt(prediction, opening).asked[0]?.text ?? "";
  const own = (text.startsWith(opening) ? text.slice(opening.length) : text).trim().split(/\n\s*\n/);
  const asking = own.findLastIndex((paragraph) => /[?？]|\nA[.):]/.test(paragraph));
  const options = optionsOf(prediction).flatMap(({ text }) => text ?? []);
  return [...own.slice(Math.max(0, asking)), options.join(" | ")].join(" ").slice(0, 240);
}
