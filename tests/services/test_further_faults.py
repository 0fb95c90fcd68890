"""Faults in other words, and on other paths, than those of test_real_faults.py."""

import pytest
from aiohttp import web
from support.quiz import quiz
from support.server import Say, delta, error, events, right

OVERFLOWS = {
    "openrouter": "This endpoint's maximum context length is 1024 tokens. However, you requested about {total} tokens "
    "({size} of text input, {wanted} in the output). Please reduce the length of either one.",
    "no numbers": "Please reduce the length of the messages or completion.",
    "separators": "Maximum context length is 1,024 tokens ({size:,} in the messages, {wanted:,} in the completion).",
    "rounded": "The model's context length is 1k, which the prompt and max_tokens together exceed.",
}


@pytest.mark.parametrize("words", OVERFLOWS)
def test_a_refusal_that_also_blames_the_limit_rejects_only_a_prompt_that_cannot_fit(bench, serve, words):
    def reply(asked):
        size, wanted = 1100 if asked.row == 3 else 600, asked.body["max_tokens"]
        if size + wanted > 1024:
            message = OVERFLOWS[words].format(size=size, wanted=wanted, total=size + wanted)
            return error(400, message, "context_length_exceeded")
        text, finish = (right(asked), "stop") if wanted >= 350 else ("So", "length")
        choices = [{"message": {"content": text}, "finish_reason": finish}]
        return web.json_response({"choices": choices, "usage": {"prompt_tokens": size}})

    row = bench(quiz(bench, serve(reply), 4), "--max-out-len", 2600).row()
    assert (row["value"], row["rejected"]) == (75, 1)


def test_a_lost_text_or_a_late_failure_hides_behind_no_ending(bench, serve):
    faults = [
        *(lambda word=word: Say(None, word) for word in ("STOP", "eos", "end_turn", "tool_calls")),
        lambda: events(delta("Answer: E", "length"), delta("", "error"), "[DONE]"),
    ]
    server = serve(lambda asked: right(asked) if asked.attempt else faults[asked.row]())
    assert bench(quiz(bench, server, len(faults))).row()["value"] == 100


def test_a_saved_config_sends_the_models_key_to_no_judge(bench, serve):
    judge = serve(lambda _: "A")
    judged = f"""
    dataset["judge_infer_cfg"] = dict(
        judge_model=dict(type=VLLMCustomAPIChat, url="{judge.url}", api_key="***"),
        prompt_template=dict(type=PromptTemplate, template="{{model_answer}}"),
    )
    """
    bench(quiz(bench, serve(), 1, judged), env={"AIS_BENCH_API_KEY": "token-abc123"})
    assert "Authorization" not in judge.asked[0].headers


def test_a_class_with_aisbenchs_hooks_mixes_no_models(bench, serve):
    def reply(asked):
        choices = [{"message": {"content": right(asked)}, "finish_reason": "stop"}]
        return web.json_response({"choices": choices, "model": "second" if asked.row else "first"})

    hooked = """
    class Mine(VLLMCustomAPIChat):
        async def parse_text_response(self, data, output):
            output.content = data["choices"][0]["message"]["content"]

    model.update(type=Mine, batch_size=1)
    """
    assert "from `first` to `second`" in bench(quiz(bench, serve(reply), 2, hooked), status=1).stderr


@pytest.mark.parametrize(
    "message",
    [
        "The content filter crashed",
        "1 validation error: {'loc': ('body', 'messages'), 'input': 'What is a content policy?'}",
        "1 validation error [type=string_type, input_value='What is a context window?']",
    ],
)
def test_neither_a_broken_filter_nor_a_quoted_prompt_rejects_a_question(bench, serve, message):
    server = serve(lambda asked: error(400, message) if asked.row == 1 and not asked.attempt else right(asked))
    assert not bench(quiz(bench, server, 2), status=None).row()["rejected"]
