"""Log-likelihoods from servers that return the log-probabilities of a prompt."""

import json
import re

import pytest
from aiohttp import web
from support.protocols import ask
from support.quiz import quiz
from support.server import error, right

from ais_bench.benchmark.core.replies import Likelihood, Request
from ais_bench.benchmark.models.engine.faults import Cause

LIKELIHOOD = """
    from ais_bench.benchmark.openicl.icl_inferencer import LLInferencer, PPLInferencer

    model.update(type=VLLMCustomAPI, batch_size=1)
    del eval_cfg["pred_postprocessor"]
"""
LL = LIKELIHOOD + "    infer_cfg['inferencer'] = dict(type=LLInferencer, continuations={x: ' ' + x for x in 'ABCD'})"
PPL = LIKELIHOOD + "    infer_cfg['inferencer']['type'] = PPLInferencer\n"
PPL += "    infer_cfg['prompt_template']['template'] = {x: '{question} ' + x for x in 'ABCD'}"


def measured(text, start=("<s>",)):
    """A token is a word with the space before it, and costs its length, unless it is the quiz's answer."""
    tokens = [*start, *re.findall(r" ?\S+|\s", text)]
    return tokens, [None, *(-0.5 if f"<<{token.strip()}>>" in text else -len(token) for token in tokens[1:])]


def vllm(asked, start=("<s>",), usage=True):
    assert asked.request.path == "/v1/completions" and "messages" not in asked.body
    assert asked.body["echo"] and asked.body["logprobs"] == asked.body["max_tokens"] == 1 and not asked.body["stream"]
    tokens, logprobs = measured(asked.prompt, start)
    found = {"tokens": [*tokens, " next"], "token_logprobs": [*logprobs, -99], "text_offset": [-1] * (len(tokens) + 1)}
    counts = {"prompt_tokens": len(tokens), "completion_tokens": 1} if usage else None
    return web.json_response({"choices": [{"text": asked.prompt + " next", "logprobs": found}], "usage": counts})


def tgi(asked):
    assert asked.body["parameters"]["decoder_input_details"] and asked.request.path == "/generate"
    pairs = zip(*measured(asked.body["inputs"]), strict=True)
    prefill = [{"id": hash(token), "text": token, "logprob": logprob} for token, logprob in pairs]
    details = {"finish_reason": "length", "generated_tokens": 1, "prefill": prefill}
    return web.json_response({"generated_text": " next", "details": details})


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        ("VLLMCustomAPI", vllm),
        ("VLLMCustomAPIChatStream", lambda asked: vllm(asked, usage=False)),
        ("TGICustomAPIStream", tgi),
    ],
)
@pytest.mark.parametrize(
    ("prompt", "continuations", "loglikelihoods", "token_counts"),
    [
        ("The sky is", (" blue", " a bird"), [-5, -7], [1, 2]),
        ("The sky is ", ("blue", "a bird"), [-5, -7], [1, 2]),
        ("The sky is", ("land", " up"), [-7, -6], [1, 2]),
        ("", ("The sky", "Up"), [-7, -2], [2, 1]),
    ],
    ids=["plain", "a trailing space", "a token across the boundary", "whole texts"],
)
def test_each_continuation_is_summed(serve, kind, reply, prompt, continuations, loglikelihoods, token_counts):
    found, _ = ask(kind, serve(reply).url, Request(prompt, 4096, continuations=continuations))
    assert found.likelihoods == tuple(map(Likelihood, loglikelihoods, token_counts))


def test_the_first_token_of_a_whole_text_is_not_scored(serve):
    server = serve(lambda asked: vllm(asked, start=()))
    found, _ = ask("VLLMCustomAPI", server.url, Request("", continuations=("The sky", "Up", "")))
    assert found.likelihoods == (Likelihood(-4, 1), Likelihood(0, 0), Likelihood(0, 0))


@pytest.mark.parametrize("then", [LL, PPL], ids=["LL", "PPL"])
def test_a_likelihood_run(bench, serve, then):
    too_long = error(400, "This model's maximum context length is 4096 tokens.")
    server = serve(lambda asked: too_long if asked.row == 7 else vllm(asked))
    run = bench(quiz(bench, server, 8, then))
    assert (run.row()["value"], run.row()["rejected"]) == (87.5, 1)


def llama_server(_):
    logprobs = {"content": [{"id": 1, "token": " next", "logprob": -0.1, "top_logprobs": []}]}
    return web.json_response({"choices": [{"text": " next", "logprobs": logprobs, "finish_reason": "length"}]})


def only_generated(_):
    logprobs = {"tokens": [" next"], "token_logprobs": [-0.1]}
    return web.json_response({"choices": [{"text": " next", "logprobs": logprobs}], "usage": {"prompt_tokens": 1}})


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        ("VLLMCustomAPI", right),
        ("VLLMCustomAPI", llama_server),
        ("VLLMCustomAPI", only_generated),
        ("VLLMCustomAPI", lambda _: error(400, "Setting 'echo' and 'logprobs' at the same time is not supported")),
        ("TGICustomAPI", lambda _: web.json_response({"generated_text": "x", "details": {"prefill": []}})),
    ],
)
def test_a_server_that_cannot_score_is_told_apart(serve, kind, reply):
    server = serve(reply)
    fault, _ = ask(kind, server.url, Request("The sky is", continuations=(" blue", " red")))
    assert (fault.cause, len(server.asked)) == (Cause.FATAL, 1) and "`gen` config" in fault.fix


def test_letters_are_read_from_the_likeliest_next_tokens(bench, serve):
    def reply(asked):
        tokens = [" the", "\n"] if asked.row < 2 else [" the", f" {asked.gold}", " A", "B"]
        top = [dict(id=n, token=t, bytes=list(t.encode()), logprob=-1.0 - n) for n, t in enumerate(tokens)]
        logprobs = {"content": [top[0] | {"top_logprobs": top[: asked.body["logprobs"]]}]}
        return web.json_response({"choices": [{"text": " the", "logprobs": logprobs, "finish_reason": "length"}]})

    server = serve(reply)
    run = bench(quiz(bench, server, 20, LL), "--batch-size", 8)
    assert (run.row()["value"], run.row()["unparsed"], len(server.asked)) == (90, 2, 21)
    assert run.predictions()[2]["loglikelihoods"] == [-3, None, -2, None]
    assert "on 2 of 20 questions, no option's letter was among" in run.stdout and "may need a format" not in run.stdout


def test_it_stops_the_run_at_the_first_question(bench, serve):
    server = serve(llama_server)
    assert "need a server that returns the log-probabilities" in bench(quiz(bench, server, 20, LL), status=1).stderr
    assert len(server.asked) == 2


def test_one_likelihood_score_is_one_models(bench, serve):
    def reply(asked):
        return web.json_response(json.loads(vllm(asked).body) | {"model": "first" if asked.row < 2 else "second"})

    run = bench(quiz(bench, serve(reply), 4, LL), status=1)
    assert "from `first` to `second`" in run.stderr and run.row()["other_model"] == 1
