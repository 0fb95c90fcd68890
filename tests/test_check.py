"""`--mode check` against simulated deployments: each fault is named, and noise and weak models raise no alarm."""

import json
import math
import random

import pytest
from aiohttp import web
from support.browser import chromium, opened
from support.deployment import Deployment
from support.quiz import quiz
from support.server import error
from support.translated import as_messages_api, as_responses_api

import ais_bench.benchmark
from ais_bench.benchmark.check.divergence import kl_of

CHECK = ("--mode", "check", "--models", "vllm_api_general_chat")
FIDELITY = (*CHECK, "--checks", "fidelity")


def findings(run):
    return {each["name"]: each for each in run.summary["checks"]}


def statuses(run):
    return {name: each["status"] for name, each in findings(run).items()}


def failed(run):
    return [name for name, status in statuses(run).items() if status == "fail"]


@pytest.fixture
def deploy(serve):
    return lambda *faults, **settings: Deployment(faults, **settings).start(serve)


def test_a_healthy_server_passes_and_what_does_not_apply_is_skipped(bench, deploy):
    server = deploy()
    run = bench(*CHECK, "--url", server.url, "--generation-kwargs", '{"presence_penalty": 1.5, "user": "me"}')
    passed = dict.fromkeys(["stopping", "streaming", "sampling", "tools", "json", "load", "context"], "pass")
    assert statuses(run) == passed | {"reasoning": "skipped", "fidelity": "skipped"}
    assert run.summary["decision"] == "pass" and "| stopping | pass |" in run.summary_file(".md").read_text()
    assert "`presence_penalty` is not sent" in run.stderr and all(body["user"] == "me" for body in server.bodies)
    assert all(body.get("presence_penalty", 0) == 0 for body in server.bodies)
    bench(*CHECK, "--url", server.url, "--checks", "stopping", "reasoning", status=3)


@pytest.mark.parametrize(
    ("fault", "settings", "check", "words"),
    [
        ("end ignored", {}, "stopping", "end of turn is ignored"),
        ("end ignored", {"logprobs": False}, "stopping", "end of turn seems to be ignored"),
        ("marker", {}, "stopping", "<|im_end|>"),
        ("short text lost", {}, "stopping", "though the model wrote words"),
        ("spaces undecoded", {}, "load", "garbage or loops, even one at a time"),
        ("limit lowered", {}, "sampling", "were cut after 8"),
        ("no reasoning parser", {"thinks": True}, "reasoning", "in `content`"),
        ("no answer", {"thinks": True}, "reasoning", "no answer follows"),
        ("stream loses its end", {"noise": 0.02}, "streaming", "in its text"),
        ("garbage under load", {}, "load", "garbage"),
        ("errors under load", {}, "load", "Requests that work alone fail"),
        ("rejections under load", {}, "load", "Requests that work alone fail"),
        ("early ends under load", {}, "load", "end early"),
        ("crosstalk under load", {}, "load", "2 of 16"),
        ("drift under load", {}, "load", "drift"),
        ("drift under load", {"logprobs": False}, "load", "drift"),
        ("penalty", {}, "sampling", "repeat penalty"),
        ("penalty", {"logprobs": False}, "sampling", "repeat penalty"),
        ("always greedy", {"noise": 0.05}, "sampling", "Temperature is ignored"),
        ("always samples", {}, "sampling", "The server samples"),
        ("always samples", {"logprobs": False}, "sampling", "The server samples"),
        ("seed ignored", {}, "sampling", "seed is ignored"),
        ("seed fixed", {}, "sampling", "seed is fixed"),
        ("limit ignored", {}, "sampling", "output limit is ignored"),
        ("cut as stop", {}, "sampling", "would pass as whole"),
        ("cuts prompts", {}, "context", "Prompts are cut"),
        ("garbage when long", {}, "context", "garbage"),
        ("lost when long", {}, "context", "even right before the question"),
        ("no tool parser", {}, "tools", "not parsed"),
        ("broken arguments", {}, "tools", "invalid call"),
        ("stream loses arguments", {}, "tools", "in its tool calls"),
        ("refuses its own turn", {"thinks": True}, "tools", "with its reasoning, is not accepted back"),
        ("schema ignored", {}, "json", "does not enforce"),
    ],
)
def test_a_fault_fails_its_check_and_no_other(bench, deploy, fault, settings, check, words):
    run = bench(*CHECK, "--url", deploy(fault, **settings).url, status=1)
    assert failed(run) == [check], run.output
    assert words in findings(run)[check]["evidence"] and findings(run)[check]["fix"] in run.stdout


@pytest.mark.parametrize(
    "settings", [{"noise": 0.1}, {"noise": 0.3, "logprobs": False}, {"noise": 0.05, "thinks": True}]
)
def test_noise_raises_no_alarm(bench, deploy, settings):
    bench(*CHECK, "--url", deploy(**settings).url)


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        ("garbage for some", "load", "5 of 16 replies are garbage"),
        ("crashes when long", "context", "illegal memory access"),
        ("parses few calls", "tools", "2 of 3 replies hold a call as text"),
    ],
)
def test_a_fault_in_some_replies_does_not_pass(bench, deploy, fault, check, words):
    run = bench(*CHECK, "--url", deploy(fault).url, "--checks", check, "--retry", 1, status=3)
    assert words in findings(run)[check]["evidence"]


def test_a_slip_in_a_short_prompt_and_a_least_output_limit_raise_no_alarm(bench, deploy):
    run = bench(*CHECK, "--url", deploy("slips once", least_limit=16).url)
    assert "recalled at 3 of 4 lengths" in findings(run)["context"]["evidence"]


def test_a_weak_model_is_not_called_a_broken_server(bench, deploy):
    run = bench(*CHECK, "--url", deploy(weak=True).url, status=3)
    assert [name for name, status in statuses(run).items() if status == "cannot measure"] == ["tools", "context"]


def test_a_short_memory_is_not_called_a_broken_server(bench, deploy):
    run = bench(*CHECK, "--url", deploy("short memory").url, "--checks", "context", status=3)
    assert "missed at 2 of 4 lengths" in run.stdout and "No prompt was cut" in run.stdout


def test_characters_of_several_tokens_raise_no_alarm(bench, serve):
    """As llama-server gave them: the second entry lists the alternatives to its character's last byte."""
    tops = {
        "中": [("中", -0.6157), ("在", -2.7097), ("", -3.3653)],
        "国": [("\ufffd", -5.96e-07), ("\ufffd", -14.8646), ("\ufffd", -15.2211)],
        "的": [("的", -1.1996), ("是", -1.5156), ("在", -2.5535)],
    }

    def answering(second):
        def reply(asked):
            entries = [
                dict(token=token, logprob=top[0][1], top_logprobs=[dict(token=t, logprob=p) for t, p in top])
                for token, top in zip(("中", second, "的"), tops.values(), strict=True)
            ]
            choice = dict(message=dict(content=f"中{second}的"), finish_reason="stop", logprobs=dict(content=entries))
            return web.json_response({"choices": [choice]})

        return serve(reply).url

    run = bench(*FIDELITY, "--url", answering("国"), answering("华"))
    assert findings(run)["fidelity"]["figures"]["positions"] == 40


def test_a_strict_server_is_sent_only_what_it_takes(bench, deploy):
    server = deploy(refuses=("repetition_penalty", "repeat_penalty", "logprobs", "seed", "tools", "response_format"))
    run = bench(*CHECK, "--url", server.url)
    assert [name for name, status in statuses(run).items() if status == "skipped"] == [
        *("reasoning", "tools", "json", "fidelity")
    ]
    assert server.bodies[-1]["frequency_penalty"] == 0


@pytest.mark.parametrize(
    ("model", "layer", "schemas"),
    [("anthropic_chat", as_messages_api, "skipped"), ("openai_responses", as_responses_api, "pass")],
)
def test_a_server_is_not_held_to_a_parameter_that_its_api_lacks(bench, deploy, model, layer, schemas):
    server = deploy(least_limit=16)
    server.reply = layer(server.reply)
    run = bench("--mode", "check", "--models", model, "--model-name", "m", "--url", server.url)
    assert [statuses(run)[name] for name in ("json", "tools", "sampling")] == [schemas, "pass", "pass"]


def test_context_keeps_to_its_budget_and_to_the_stated_context(bench, deploy):
    def lengths(*flags, context=100_000, status=0):
        stated = ("--cfg-options", "models.0.context_size=100000")
        run = bench(*CHECK, "--url", deploy(context=context).url, "--checks", "context", *stated, *flags, status=status)
        return [each["tokens"] for each in findings(run)["context"]["figures"].get("lengths", ())], run.stdout

    tried, output = lengths()
    assert tried == sorted(tried) and sum(tried) <= 40_000 and tried[-1] > 16_000
    tried, _ = lengths("--context-budget", output.partition("--context-budget ")[2].split()[0])
    assert 90_000 < tried[-1] < 100_000
    assert "is rejected, though the server states 100,000" in lengths(context=2000, status=1)[1]


@pytest.mark.parametrize(
    ("reference", "server", "flags", "status", "words"),
    [
        ({"noise": 0.01}, {"noise": 0.01, "shift": 0.05}, (), 0, "Prompt token counts are equal"),
        ({}, {"faults": ("penalty",)}, (), 0, "Top-1 agreement is 100.0%"),
        ({}, {"shift": 0.4}, (), 1, "Honest 4-bit builds exceed the default"),
        ({}, {"shift": 0.4}, ("--max-kl", 0.2), 0, "a limit of 0.2"),
        ({"thinks": True}, {"thinks": True, "shift": 0.3}, (), 1, "Mean KL"),
        ({}, {"faults": ("template",)}, (), 1, "Prompt token counts differ on 40 of 40"),
        ({"noise": 0.15}, {"noise": 0.15}, (), 3, "floor is too near"),
        ({"noise": 0.15}, {"noise": 0.15, "shift": 1.5}, (), 1, "Mean KL"),
        ({}, {"faults": ("garbage for some",)}, (), 3, "replies differ from the reference's"),
        ({}, {"faults": ("ends some early",)}, (), 3, "replies differ from the reference's"),
        ({}, {"faults": ("text lost",)}, (), 3, "40 of 40 replies differ from the reference's"),
        ({}, {"faults": ("spaces undecoded",)}, (), 3, "replies differ from the reference's"),
        ({}, {"faults": ("rejects some",)}, (), 3, "replies differ from the reference's"),
        ({"thinks": True}, {"thinks": True, "faults": ("derails when long",)}, (), 3, "4 prompts"),
        ({}, {"logprobs": False}, (), 3, "No usable log-probabilities come from the server"),
    ],
)
def test_fidelity(bench, serve, reference, server, flags, status, words):
    servers = [Deployment(**each).start(serve) for each in (reference, server)]
    run = bench(*FIDELITY, "--url", *(each.url for each in servers), *flags, status=status)
    assert words in run.stdout
    assert all(len(each.asked) <= 200 and sum(body["max_tokens"] for body in each.bodies) <= 10_000 for each in servers)


def test_other_weights_fail_fidelity_alone_against_a_saved_check(bench, deploy):
    reference, server = deploy(), deploy(shift=0.4)
    saved = bench(*CHECK, "--url", reference.url).folder
    reference.reply = lambda asked: error(500, "down")
    run = bench(*CHECK, "--url", server.url, "--against", saved, status=1)
    assert failed(run) == ["fidelity"] and run.summary["reference"]["saved_in"].endswith(saved.name)
    figures = findings(run)["fidelity"]["figures"]
    assert figures["kl_ci95"][0] < figures["kl"] < figures["kl_ci95"][1] and figures["noise_floor"] == pytest.approx(0)
    spanned = bench(*FIDELITY, "--url", server.url, "--against", run.folder, "--max-kl", figures["kl"], status=3)
    assert "The interval spans the limit" in spanned.stdout


def test_kl_from_top_lists_is_exact_when_they_are_whole_and_never_too_high():
    dice = random.Random(0)
    for _ in range(300):
        weights = [[dice.random() ** 6 + 1e-4 for _ in range(12)] for _ in range(2)]
        p, q = ({str(n): weight / sum(each) for n, weight in enumerate(each)} for each in weights)
        exact = sum(p[token] * math.log(p[token] / q[token]) for token in p)
        tops = [dict(sorted(each.items(), key=lambda item: -item[1])[:4]) for each in (p, q)]
        assert kl_of(p, q) == pytest.approx(exact, abs=1e-4) and kl_of(*tops) <= exact + 1e-4
    assert kl_of({"a": 0.9, "b": 0.09}, {"c": 0.9, "d": 0.09}) > 3


def test_reuse_finishes_a_check_and_asks_nothing_twice(bench, deploy):
    server = deploy()
    healthy = server.reply
    server.reply = lambda asked: healthy(asked) if asked.number < 30 else error(402, "Out of credit")
    run = bench(*CHECK, "--url", server.url, "--api-key", "sk-check-0123456789abcdef", status=1)
    assert not run.summary["complete"] and not failed(run) and "Out of credit" in run.stderr
    assert "add --mode check" in bench("--reuse", status=2).stderr
    server.reply, before = healthy, len(server.asked)
    run = bench("--mode", "check", "--reuse")
    assert len(server.asked) - before == run.summary["server"]["requests"] - 30
    assert not [path for path in run.folder.rglob("*.*") if "0123456789abcdef" in path.read_text()]
    assert "Leave out --reuse" in bench("--mode", "check", "--reuse", "--url", deploy().url, status=2).stderr


def test_a_check_between_a_run_and_its_reuse_costs_no_answer(bench, deploy, serve):
    server = serve()
    config = quiz(bench, server, 3)
    bench(config)
    bench(
        config, "--mode", "check", "--url", deploy().url, "--checks", "stopping", "--tag", "build=1", "--junit", "j.xml"
    )
    assert 'name="stopping"' in (bench.folder / "j.xml").read_text()
    bench(config, "--reuse")
    assert len(server.asked) == 3


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((*CHECK, "--checks", "stoping"), "Did you mean `stopping`?"),
        ((*CHECK, "--datasets", "demo"), "--datasets does not apply"),
        ((*CHECK, "--max-kl", "0.1"), "needs a reference"),
        ((*CHECK, "--against", "nowhere"), "No run `nowhere`"),
        (("--models", "vllm_api_general_chat", "--datasets", "demo", "--max-kl", "0.1"), "needs --mode check"),
    ],
)
def test_bad_flags_send_nothing(bench, deploy, flags, words):
    server = deploy()
    assert words in bench(*flags, "--url", server.url, status=2).stderr and not server.asked


def test_python_gets_the_summary(deploy, tmp_path):
    keywords = dict(mode="check", models="vllm_api_general_chat", checks="fidelity", max_kl=0.02, work_dir=tmp_path)
    summary = ais_bench.benchmark.run(url=[deploy().url, deploy(shift=1).url], **keywords)
    assert summary["decision"] == "fail" and summary["checks"][0]["figures"]["max_kl"] == 0.02


def test_the_page_shows_where_replies_part_and_runs_nothing(bench, deploy):
    server = deploy("marker", shift=1)
    server.model = "<img src=x onerror=alert(1)>"
    run = bench(*CHECK, "--url", deploy().url, server.url, "--checks", "stopping", "fidelity", status=1)
    replies = json.loads(run.summary_file(".json").read_text())["checks"][1]["figures"]["replies"]
    parted = sum(row["places"][-1]["token"] != row["places"][-1]["other"] for row in replies)
    with chromium() as browser, opened(browser, run.summary_file(".html")) as report:
        report.unfold()
        assert server.model in report.text("header") and "<|im_end|>" in report.text("#check-stopping .example")
        assert report.page.locator(".parting").count() == 2 * parted > 40
