"""Long prompts: how they are stored, sent and cut; generated ones; and recorded runs with stand-in contexts."""

import asyncio
import csv
import gzip
import json
import random
import re
import zipfile

import pytest
from aiohttp import web
from support.command import json_lines
from support.entries import entries
from support.quiz import quiz
from support.server import error

from ais_bench.benchmark.core.replies import Reply, Timing, Usage
from ais_bench.benchmark.models.engine.deadlines import Deadlines, prefill_seconds
from ais_bench.benchmark.openicl.fitting import largest_fit

CHAT = ("--models", "vllm_api_general_chat")
TEMPLATE_TOKENS = 30


def unpacked(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def tokens(text):
    return len(re.findall(r"\w{1,4}|[^\w ]", text))


def counting(serve, reply, tokenize="prompt", context=10**9):
    """A server with a tokenizer of its own, behind /tokenize as vLLM (`prompt`) or llama.cpp (`content`) has it."""

    def answer(asked):
        if asked.request.path == "/tokenize":
            listed = {"tokens": [0] * tokens(asked.body.get(tokenize, ""))}
            return web.json_response(listed) if tokenize else error(404, "no such path")
        if (read := tokens(asked.prompt) + TEMPLATE_TOKENS) > context:
            return error(400, f"This model's maximum context length is {context} tokens", "context_length_exceeded")
        choice = {"message": {"content": reply(asked.prompt)}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 5}})

    return serve(answer)


def whole_prompt(run, line):
    stored = json.loads((run.folder / "blobs" / line["prompt_file"]).read_text()) if "prompt_file" in line else None
    return (stored or line["origin_prompt"])[0]["prompt"]


LONG_ROWS = """
for n, row in enumerate(rows):
    row["question"] = f"document {n % 2} " * 20_000 + row["question"]
"""


def test_a_large_prompt_is_stored_once_and_shows_its_two_ends(bench, serve):
    server = serve()
    run = bench(quiz(bench, server, 4, LONG_ROWS), "--repeats", 3, "--batch-size", 1)
    assert run.row()["value"] == 100
    assert [asked.row for asked in server.asked[::3]] == [0, 2, 1, 3]  # those on one document go together
    assert len(list((run.folder / "blobs").iterdir())) == 4
    line = run.predictions()[-1]
    shown = line["origin_prompt"][0]["prompt"]
    assert len(shown) < 2100 and shown.startswith("document 1 ") and shown.endswith("question 3 <<D>>")
    assert whole_prompt(run, line) == server.asked[-1].prompt
    bench("quiz.py", "--reuse")
    assert len(server.asked) == 12


def test_an_evaluator_gets_the_whole_prompt(bench, serve):
    own = """
from ais_bench.benchmark.openicl.icl_evaluator import BaseEvaluator
class Size(BaseEvaluator):
    def score(self, origin_prompt):
        return dict(size=len(origin_prompt[0][0]["prompt"]))
eval_cfg["evaluator"] = dict(type=Size)
"""
    server = serve()
    assert bench(quiz(bench, server, 1, LONG_ROWS + own)).row()["value"] == len(server.asked[0].prompt)


@pytest.mark.parametrize(("setting", "most"), [("", 8), ("model['max_tokens_in_flight'] = 600_000", 2)])
def test_the_tokens_in_flight_are_limited(bench, serve, setting, most):
    async def slowly(asked):
        await asyncio.sleep(0.15)
        return "Answer: A"

    server = serve(slowly)
    megabyte_rows = f"for row in rows: row['question'] += ' word' * 199_000\n{setting}"
    bench(quiz(bench, server, 2, megabyte_rows), "--repeats", 6, "--batch-size", "auto")
    assert len(server.asked) == 12 and server.peak <= most


def test_a_long_silent_prefill_is_not_taken_for_a_hang():
    deadlines = Deadlines(None)
    deadlines.replied(Reply.of("A", usage=Usage(10, 5)), 0.1)
    short, long = (prefill_seconds("word " * words) for words in (1000, 900_000))
    assert deadlines.expired(Timing(0), 32, 0, 0, 60, short)
    assert not deadlines.expired(Timing(0), 32, 0, 0, 3600, long)


def test_a_prompt_is_cut_only_when_asked_and_the_result_says_so(bench, serve):
    server = counting(serve, lambda prompt: "Answer: A")
    config = quiz(bench, server, 3, "rows[0]['question'] = 'head ' * 5000 + 'tail ' * 5000")
    run = bench(config, "--max-prompt-tokens", "1k")
    sent = whole_prompt(run, run.predictions()[0])
    assert sent.startswith("head " * 511) and sent.endswith("tail " * 511) and tokens(sent) <= 1024
    assert run.row()["prompts_shortened"] == 1 and "1 of 3 prompts were cut" in run.stdout
    assert "--path" in bench(quiz(bench, serve(), 1, LONG_ROWS), "--max-prompt-tokens", 999, status=1).stderr


def test_a_conversation_is_cut_too_and_its_speakers_still_alternate(bench, serve):
    turns = [dict(role=("user", "assistant")[n % 2], content=f"t{n} " * 100) for n in range(41)]
    rows = bench.write("talk.jsonl", json.dumps(dict(messages=turns, answer="no")))
    server = counting(serve, lambda prompt: "no")
    run = bench(*CHAT, "--url", server.url, "--custom-dataset-path", rows, "--max-prompt-tokens", 500)
    sent = server.bodies[-1]["messages"]
    assert [message["role"] for message in sent] == ["user", "assistant", "user", "assistant", "user"]
    assert (sent[:2], sent[-2:]) == (turns[:2], turns[-2:]) and run.row()["prompts_shortened"] == 1
    assert 490 < sum(tokens(message["content"]) for message in sent) <= 500


def test_the_search_finds_the_largest_size_that_fits():
    draw = random.Random(0)
    for _ in range(200):
        fixed, sizes = draw.randrange(900), [draw.randint(20, 30) for _ in range(400)]
        room, counted = draw.randrange(100, 8000), []

        async def tokens_at(size, fixed=fixed, sizes=sizes, counted=counted):
            counted.append(size)
            return fixed + sum(sizes[:size])

        size = asyncio.run(largest_fit(tokens_at, room, 0, draw.randint(1, 50), most=400))
        assert (size is None) == (fixed + sizes[0] > room) and len(counted) < 12
        assert size is None or room - 60 < fixed + sum(sizes[:size]) <= room


def first_half_only(prompt):
    return "".join(re.findall(r"\d{6}", prompt[: int(len(prompt) * 0.6)])) or "I do not know."


@pytest.mark.parametrize("tokenize", ["prompt", "content", None])
def test_the_needle_is_scored_by_length_and_depth(bench, serve, tokenize):
    server = counting(serve, first_half_only, tokenize, context=2048)
    words = (*CHAT, "--url", server.url, "--datasets", "needle", "--context-lengths", "1k", 2048, "4k")
    run = bench(*words, "--num-prompts", 30)
    assert [run.row(f"needle_2048@{depth}")["value"] for depth in (0, 25, 50, 75, 100)] == [100, 100, 100, 0, 0]
    assert [run.row("needle", f"accuracy_{length}")["value"] for length in (1024, 2048, 4096)] == [60, 60, 0]
    assert run.row("needle")["rejected"] == 10
    for line in run.predictions()[:10]:
        room = (1024, 2048)[line["id"] // 5] - 32
        assert room - 40 < line["input_tokens"] == tokens(whole_prompt(run, line)) + TEMPLATE_TOKENS <= room
    server.stop()
    assert bench("--mode", "eval", "--reuse").row("needle")["value"] == 40


def test_the_needle_keeps_its_length_on_a_server_that_cuts_prompts_silently(bench, serve):
    def cutting(asked):
        if asked.request.path == "/tokenize" or len(asked.prompt) > 200_000:
            return error(404, "no such path")
        found = "".join(re.findall(r"\d{6}", asked.prompt[-8000:])) or "I do not know."
        usage = {"prompt_tokens": len(asked.prompt[-8000:]) // 4, "completion_tokens": 5}
        return web.json_response(
            {"choices": [{"message": {"content": found}, "finish_reason": "stop"}], "usage": usage}
        )

    server = serve(cutting)
    run = bench(
        *CHAT, "--url", server.url, "--datasets", "needle", "--context-lengths", "1k", "6k", "--num-prompts", 10
    )
    assert [run.row("needle", f"accuracy_{length}")["value"] for length in (1024, 6144)] == [100, 40]
    assert all(6000 < len(whole_prompt(run, line)) // 4 <= 6144 for line in run.predictions()[5:])
    assert len(server.asked) < 30


def form(prompt):
    """What is left of a RULER prompt without all that is drawn at random, and without repeats."""
    prompt = re.sub(
        r"(?<=for )[^\n?]+?(?= is:| mentioned)|(?<=is: )[\w-]+|\b[A-Z]{3,5}\b(?<!VAR)|\b\d{5}\b", "X", prompt
    )
    prompt = re.sub(r"(?<=words\. )(?:[a-z]{6} |\.\.\. )+\S+|\b1\. [^\n]+", "X", prompt)
    lines = prompt.split("\n")
    return lines[0], lines[-1], set(lines)


def test_ruler_has_the_form_of_the_authors_samples(bench, serve, data):
    def needles_only(prompt):
        asked = re.search(r"for ([^\n?]+?) mentioned", prompt)
        return re.search(f"{re.escape(asked[1])} is: (.*)", prompt)[1] if asked else "?"

    server = counting(serve, needles_only)
    words = ("--datasets", "ruler_official", "--data-dir", data, "--context-lengths", 4096, "--num-prompts", 18)
    run = bench(*CHAT, "--url", server.url, *words)
    assert "7 of RULER's 13 tasks are left out" in run.stderr
    tasks = dict(niah_single_1=128, niah_multikey_2=128, niah_multikey_3=128, vt=30, cwe=120, fwe=50)
    for line, (task, budget) in zip(run.predictions(), list(tasks.items()) * 3, strict=True):
        theirs = unpacked(data / f"ruler/generated_{task}.jsonl.gz")[0]
        assert form(whole_prompt(run, line)) == form(theirs["input"] + theirs["answer_prefix"])
        assert 4000 < line["input_tokens"] + budget <= 4096
        assert run.row("ruler", task)["value"] == (100 if "niah" in task else 0)
    limits = {asked.body["max_tokens"] for asked in server.asked if asked.body.get("temperature") == 0}
    assert limits == set(tasks.values()) and run.row("ruler", "effective_length")["value"] == 0


def test_rulers_answers_are_in_its_prompts_and_the_effective_length_follows(bench, serve):
    bench.write("ruler/PaulGrahamEssays.json", json.dumps({"text": "A startup is hard. It is worth it! " * 50}))
    paragraphs = [
        dict(context=f"Town {n} lies on the river R{n}x.", qas=[dict(question="Which?", answers=[dict(text=f"R{n}x")])])
        for n in range(300)
    ]
    bench.write("ruler/squad.json", json.dumps({"data": [{"paragraphs": paragraphs}]}))
    hotpot = [dict(question="Who?", answer=f"P{n}x", context=[["Title", [f"P{n}x did. "]]]) for n in range(50)]
    bench.write("ruler/hotpotqa.json", json.dumps(hotpot))
    server = counting(serve, lambda prompt: prompt if tokens(prompt) < 2048 else "?")
    words = ("--datasets", "ruler", "--data-dir", bench.folder, "--context-lengths", "2k", "3k", "--num-prompts", 26)
    run = bench(*CHAT, "--url", server.url, *words)
    assert [run.row(f"ruler_{length}")["value"] for length in (2048, 3072)] == [100, 0]
    assert run.row("ruler", "effective_length")["value"] == 2048
    assert all(body.get("max_tokens", 16) == 16 for body in server.bodies)  # a probe's; a reasoning model has no limit


def test_recorded_longbench(bench, serve, data):
    folder, replies = data / "recorded/longbench/llama2-7b-chat-4k", []
    for file in folder.glob("*.gz"):
        rows = unpacked(file)
        lines = [json.dumps(row | dict(input="", context=f"#{len(replies) + n}#")) for n, row in enumerate(rows)]
        bench.write(f"longbench/{file.stem}", "\n".join(lines))
        replies += [row["pred"] for row in rows]
    server = serve(lambda asked: replies[int(asked.prompt.split("#")[1])])
    run = bench(*CHAT, "--url", server.url, "--datasets", "longbench_official", "--data-dir", bench.folder)
    published = json.loads((folder / "result.json").read_text())
    assert {task: run.row(f"LongBench_{task}")["value"] for task in published} == published
    assert run.row("longbench")["samples"] == 4750


def test_recorded_longbench_v2(bench, serve, data):
    rows = unpacked(data / "recorded/longbench_v2/Llama-3.1-8B-Instruct.jsonl.gz")
    bench.write("longbench_v2/data.json", json.dumps([row | dict(context=f"#{n}#") for n, row in enumerate(rows)]))
    server = serve(lambda asked: rows[int(asked.prompt.split("#")[1])]["response"])
    run = bench(*CHAT, "--url", server.url, "--datasets", "longbench_v2_official", "--data-dir", bench.folder)
    marks = json_lines(next(run.folder.glob("grades/*/*.jsonl")))
    assert [mark["outcome"] == "correct" for mark in marks] == [row["judge"] for row in rows]
    assert (run.row("longbench_v2")["value"], run.row("longbench_v2")["unparsed"]) == (33.1, 7)


def test_mrcr_golds_score_in_full_only_with_their_prefix(bench, serve, data):
    golds = unpacked(data / "mrcr/8needle_answers.jsonl.gz")[:20]
    talks = [
        [dict(role="assistant", content="text " * 6000 * (n % 2 + 1)), dict(role="user", content=str(n))]
        for n in range(20)
    ]
    rows = [gold | dict(prompt=json.dumps(talk), n_needles=8) for gold, talk in zip(golds, talks, strict=True)]
    bench.write("mrcr/8needle.jsonl", "\n".join(map(json.dumps, rows)))
    server = serve(lambda asked: "Here: " * (int(asked.prompt) % 2) + golds[int(asked.prompt)]["answer"])
    run = bench(*CHAT, "--url", server.url, "--datasets", "mrcr", "--data-dir", bench.folder)
    assert [run.row(f"mrcr_{length}")["value"] for length in (8192, 16384)] == [100, 0]


def test_aa_lcr_finds_each_document_in_order(data, tmp_path):
    """The stand-in archive has its names garbled as the real one's are."""
    (tmp_path / "aa_lcr").mkdir()
    (tmp_path / "aa_lcr/AA-LCR_Dataset.csv").symlink_to(data / "aa_lcr/AA-LCR_Dataset.csv")
    with open(data / "aa_lcr/AA-LCR_Dataset.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    paths = [
        [f"{r['document_category']}/{r['document_set_id']}/{n}" for n in r["data_source_filenames"].split(";")]
        for r in rows
    ]
    with zipfile.ZipFile(tmp_path / "aa_lcr/documents.zip", "w") as archive:
        for path in {path for each in paths for path in each}:
            archive.writestr("lcr/" + path.encode().decode("cp437"), path)
    (entry,) = entries("aa_lcr", tmp_path)
    assert [re.findall(r"BEGIN DOCUMENT \d+:\n(.*)", row["input"]) for row in entry.dataset.test] == paths
    verdicts = [entry.grading.evaluator.grade(said, None, {}).correct for said in ("CORRECT", "INCORRECT")]
    assert verdicts == [True, False]
