"""Answers that real models gave to MMLU, replayed through the command."""

import ast
import csv
import os
import re
import shlex
from statistics import median

from support.command import ROOT, json_lines

RECORDED = {"anthropic_claude-3-opus-20240229": 11_941, "meta_llama-3-70b": 11_046}


def squeezed(text):
    return " ".join(text.split())


def replaying(data):
    recorded = {}
    for path in (data / "mmlu/recorded/original_helm_combined").glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                options = "".join(f" {a}. {b}" for a, b in zip("ABCD", ast.literal_eval(row["choices"]), strict=True))
                recorded[path.stem.replace("_", " "), squeezed(f"{row['question']}{options} Answer:")] = row

    def reply(asked):
        subject = re.search(r"about (.*?)\.", asked.body["messages"][0]["content"])[1]
        return recorded[subject, squeezed(asked.prompt)][asked.body["model"]]

    return reply


def test_recorded_answers_give_their_scores(bench, serve, data):
    server = serve(replaying(data))
    flags = ["--url", server.url, "--data-dir", data, "--model-name", *RECORDED]
    run = bench("--models", "vllm_api_general_chat", "--datasets", "mmlu", *flags)
    assert len(server.bodies[0]["messages"]) == 11  # five examples
    for model, right in RECORDED.items():
        marks = [mark for path in run.folder.glob(f"grades/{model}/*.jsonl") for mark in json_lines(path)]
        assert (sum(mark["outcome"] == "correct" for mark in marks), len(marks)) == (right, 14_042)
        assert run.row("mmlu-weighted", model=model)["value"] == round(100 * right / 14_042, 2)
        subjects = [
            row["value"] for row in run.summary["rows"] if row["model"] == model and "lukaemon" in row["dataset"]
        ]
        assert len(subjects) == 57 and abs(run.row("mmlu", model=model)["value"] - sum(subjects) / 57) < 0.01


def test_the_gate_needs_only_a_part_of_them(bench, serve, data):
    """One seed may need far more or less than the median, which GATE_SEEDS=20 holds to its target."""
    server, seeds = serve(replaying(data)), range(int(os.environ.get("GATE_SEEDS", 1)))
    flags = ["--url", server.url, "--data-dir", data, "--datasets", "mmlu", "--model-name"]
    reference = bench(*flags, "anthropic_claude-3-opus-20240229").folder
    for model, margin, status, most in (("meta_llama-3-70b", 1, 1, 700), ("openai_gpt-4o-2024-05-13", 2, 0, 4000)):
        requests = []
        for seed in seeds:
            server.asked.clear()
            run = bench(*flags, model, "--against", reference, "--margin", margin, "--seed", seed, status=status)
            requests.append(len(server.asked))
            assert run.summary["gate"]["stopped_early"] and run.row("mmlu-weighted")["partial"].startswith("a sample")
            print(model, seed, requests[-1], flush=True)
        print(f"{model}: a median of {median(requests):,.0f} requests, of {sorted(requests)}")
        assert median(requests) <= most * (1 if len(seeds) >= 20 else 2.5)


def test_the_guide_to_quantisation(bench, serve, data):
    """A weaker model stands in for the damaged build."""
    reply = replaying(data)
    servers = dict(zip((8000, 8001), (serve(reply, model=model) for model in RECORDED), strict=True))
    guide = (ROOT / "docs/guide-quantisation.md").read_text("utf-8")
    guide = re.sub(r"http://localhost:(\d+)", lambda address: servers[int(address[1])].url, guide)
    commands = [shlex.split(line)[1:] for line in guide.splitlines() if line.startswith("ais_bench ")]
    outputs, asked = [], []
    for words, status in zip(commands, (1, 0, 1, 1), strict=True):
        outputs.append(bench(*words, "--data-dir", data, status=status).stdout)
        asked.append(len(servers[8001].asked))
    assert [("FAIL: " in text, "Stopped early" in text) for text in outputs] == [(1, 1), (0, 0), (1, 1), (1, 0)]
    assert "of the answers changed" in outputs[0] and asked[3] - asked[1] == 2000
