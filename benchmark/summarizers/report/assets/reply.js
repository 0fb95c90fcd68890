// What one sample got: a reply, the turns of a conversation, the steps of an episode, or likelihoods.

const SHORT = 10; // characters that fit in a chip

/** On the metric's own scale, such as 1 to 10. */
const sampleScore = ({ score, block: { bounds } }) => fixed(scale([0, 1], bounds)(score), 1);

/** The span counts characters as Python does. */
function markedReply(text, span) {
  if (!span || typeof text !== "string") return asText(text ?? "");
  const characters = Array.from(text);
  const piece = (from, to) => characters.slice(from, to).join("");
  return [piece(0, span[0]), h("mark", {}, piece(...span)), piece(span[1])];
}

function failureText(sample) {
  const what = sample.line ? "Grading" : "The request";
  return sample.error ? `${what} failed: ${sample.error}` : `${what} failed, or was not reached.`;
}

/** AISBench stores the reasoning inside the reply, and no fingerprint. */
function withReasoningApart(prediction, rendered, span) {
  const [thought, reasoning] = (!prediction.fingerprint && /^([^]*)<\/think>/.exec(prediction.prediction)) || [];
  const shift = Array.from(thought ?? "").length;
  if (!thought || typeof prediction.prediction !== "string" || span?.[0] < shift) return [prediction, rendered, span];
  return [{ reasoning, prediction: prediction.prediction.slice(thought.length) }, {}, span?.map((end) => end - shift)];
}

const callView = (call) => h("div", { class: "call" }, muted("calls "), h("b", {}, asText(call.name)), textBlock(asText(call.arguments)));

function replyView({ prediction: text, reasoning, tool_calls }, rendered = {}, span = null) {
  const calls = listOf(tool_calls);
  const thought = () => textView(textBlock(reasoning), typesetReply(rendered.reasoning), true);
  return [
    reasoning && folded(`Reasoning, ${plural(reasoning.length, "character")}`, thought, { class: "reasoning" }),
    text === "" ? !calls.length && caption("The reply is empty.") : h("div", { class: "output" }, textView(textBlock(markedReply(text, span)), typesetReply(rendered.prediction))),
    calls.map(callView),
  ];
}

/** All that followed the prompt: the model's steps, what its tools returned, and what another speaker said. */
function episodeView(prediction, rendered) {
  const { messages, state, ended_by } = prediction;
  const replies = [...turnsOf(prediction).slice(0, -1).map((turn, i) => [turn, rendered.turns?.[i]]), [prediction, rendered]];
  const renderedLike = (text, reasoning) => replies.find(([reply]) => reply.prediction === text && reply.reasoning === reasoning)?.[1];
  const tools = new Map(messages.flatMap((message) => listOf(message.tool_calls)).map((call) => [call.id, call.name]));
  let step = 0;
  const steps = messages.map((message) => {
    const [{ text }] = messagesOf({ content: message.content ?? "" });
    const isModel = message.role === "assistant";
    const label = isModel ? `Step ${++step}` : message.role === "tool" ? ["Result of ", h("code", {}, tools.get(message.tool_call_id) ?? "a tool")] : message.role;
    const body = isModel ? replyView({ ...message, prediction: text }, renderedLike(text, message.reasoning)) : [text && textView(textBlock(text)), listOf(message.tool_calls).map(callView)];
    return h("div", { class: isModel ? "step assistant" : "step" }, h("div", { class: "label" }, label, message.is_error && h("span", { class: "bad" }, " (an error)")), body);
  });
  return [steps, ended_by && notice("warn", `The episode was ended by its limit ${ended_by}.`), state != null && folded("The final state", () => textBlock(JSON.stringify(state, null, 1)))];
}

function outputView(prediction, rendered, span) {
  const [options, turns] = [optionsOf(prediction), turnsOf(prediction)];
  if (options.length) {
    const row = ({ label, loglikelihood, loss }) => [h(label === prediction.prediction ? "mark" : "span", {}, asText(label)), fixed(loglikelihood), fixed(loss, 3)];
    return table(["option", "log-likelihood", "loss; the lowest wins"], options.map(row), [1, 2]);
  }
  if (listOf(prediction.messages).length) return episodeView(prediction, rendered);
  if (turns.length < 2) return replyView(...withReasoningApart(prediction, rendered, span));
  return turns.map((turn, i) => labelled(`Turn ${i + 1}`, i < turns.length - 1 ? replyView(turn, rendered.turns?.[i]) : replyView(prediction, rendered, span)));
}

/** `ownPrompt` is shown where it is not the one that stands above the replies. */
function replyBody({ sample, prediction, rendered }, ownPrompt) {
  const fact = (name, value) => value != null && h("div", {}, h("dt", {}, name), h("dd", {}, value));
  const [text, answer] = [asText(prediction?.prediction ?? ""), sample.answer ?? ""];
  const isInSight = answer.length > SHORT && (sample.span ? text.includes(answer) : text.startsWith(answer));
  const facts = h(
    "dl",
    { class: "facts" },
    [!isInSight && fact("answer", sample.answer), fact("gold", sample.gold), fact("rule", sample.rule)],
    sample.outcome === "partial" && fact("score", `${sampleScore(sample)} of ${sample.block.bounds[1]}`),
    [fact("tokens", sample.output_tokens || null), fact("finish", prediction?.finish_reason), fact("note", sample.note)],
  );
  return [
    facts,
    sample.outcome === "failed" && caption(failureText(sample)),
    sample.line && !prediction && caption("This page does not hold the reply. It is in the run's predictions folder."),
    ownPrompt && folded("Its own prompt", ownPrompt),
    prediction && !prediction.unanswered && [prediction.error_info && notice("warn", prediction.error_info), outputView(prediction, rendered, sample.span)],
  ];
}
