"""The benchmarks that today's model reports quote: their golds, recorded runs and layouts."""

import gzip
import json
import random
import re
import shutil

import pytest
from support import sources
from support.command import json_lines, require
from support.entries import entries
from support.nltk_files import provide_nltk_data

from ais_bench.benchmark.datasets import cards, mmmlu_postprocess
from ais_bench.benchmark.grading.ifbench import CHECKS

CHAT = ("--models", "vllm_api_general_chat")
LETTERED = {"mmlu_redux": 5330, "winogrande": 200}  # and their sizes
HMMT = ["hmmt_feb_2025", "hmmt_nov_2025", "hmmt_feb_2026"]


def packed_lines(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def marks(run, dataset="*"):
    return [mark for path in sorted(run.folder.glob(f"grades/*/{dataset}.jsonl")) for mark in json_lines(path)]


def another(gold):
    """The gold with its last number changed, or where it has none, a number."""
    changed = re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 7), gold)
    return changed if changed != gold else "12345"


@pytest.mark.parametrize(("change", "right"), [(str, 523), (another, 0)])
def test_every_maths_gold_is_right_and_a_changed_one_wrong(bench, serve, data, change, right):
    names = ["aime2026", *HMMT, "imo_answerbench"]
    gold_of = {row["problem"]: row["answer"] for name in names for row in entries(name, data)[0].dataset.test}
    assert "$Y(x)=A+\\frac{B}{x}-x$" in gold_of.values() and "\\frac{\\sqrt{7} + 1}{2}" in gold_of.values()

    def reply(asked):
        gold = gold_of[asked.prompt.partition("\nPlease reason step")[0]]
        return f"So it is \\boxed{{{change(gold).replace('$', '').rstrip('.')}}}."

    run = bench(*CHAT, "--url", serve(reply).url, "--datasets", *names, "--data-dir", data)
    odd = [mark for mark in marks(run) if (mark["outcome"] == "correct") != bool(right)]
    assert (odd, len(marks(run))) == ([], 523)
    assert "Partial" not in run.stdout


@pytest.mark.parametrize("name", [name for name in LETTERED if name in cards()])
def test_every_gold_letter_is_right_and_the_next_one_wrong(data, name):
    (entry,) = entries(name, data, lambda cfg: True)
    for row in entry.dataset.test:
        gold = entry.gold(row)
        answers = [entry.grading.extract(f"Answer: {letter}", row) for letter in (gold, "AB"[gold == "A"])]
        assert [entry.grading.evaluator.grade(answer, gold, row).correct for answer in answers] == [True, False]
    assert len(entry.dataset.test) == LETTERED[name]


def test_chinese_simpleqa_shows_the_judge_the_authors_prompt_and_each_gold(bench, serve, data):
    rows = packed_lines(data / "chinese_simpleqa/chinese_simpleqa.jsonl.gz")
    template = (data / "chinese_simpleqa/judge_prompt.txt").read_text("utf-8")
    said = {row["question"]: (row["answer"], "不是", "不知道")[n % 3] for n, row in enumerate(rows)}
    verdicts = {}
    for row in rows:
        reply = said[row["question"]]
        prompt = template.format(question=row["question"], target=row["answer"], predicted_answer=reply)
        verdicts[prompt] = {"不是": "B:【错误】", "不知道": "【未尝试】"}.get(reply, "A")
    words = (
        "--url",
        serve(lambda asked: said[asked.prompt]).url,
        "--judge-url",
        serve(lambda a: verdicts[a.prompt]).url,
    )
    run = bench(*CHAT, *words, "--datasets", "chinese_simpleqa", "--data-dir", data)
    values = [run.row(metric=name)["value"] for name in ("accuracy", "incorrect", "not_attempted", "f_score")]
    assert values == pytest.approx([33.33, 33.33, 33.33, 40], abs=0.05) and run.row()["samples"] == 3000


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("Es ist klar.\n\n**Antwort:** B", "B"),
        ("C'est simple.\nRéponse : C", "C"),
        ("هذا واضح.\nالإجابة الصحيحة هي: ج", "C"),
        ("これです。\n答え：Ｄ", "D"),
        ("এটা সহজ।\nউত্তর: ব", "B"),
        ("Antwort: A\nNein, doch nicht.\nAnswer: D", "D"),
        ("لا أعرف.\nالإجابة: بالتأكيد غير معروفة", ""),
    ],
)
def test_mmmlu_reads_translated_answers(reply, letter):
    assert mmmlu_postprocess(reply, dict.fromkeys("ABCD", "x")) == letter


def test_downloads_in_the_hubs_layouts_are_scored(bench, serve, data):
    """MMMLU and SuperGPQA have only these made-up rows."""
    files = {}
    for name in HMMT[:2]:
        files |= sources.hub(f"MathArena/{name}", sources.splits("data", train=json_lines(data / f"hmmt/{name}.jsonl")))
    header, row = ["", "Question", *"ABCD", "Answer", "Subject"], [0, "Was? <<B>>", "None", "x", "y", "z", "B", "law"]
    german = {"test/mmlu_DE-DE.csv": sources.csv_bytes([header, *[row] * 14042])}
    files |= sources.hub("openai/MMMLU", german | {"README.md": sources.readme({"DE_DE": {"test": "test/*DE.csv"}})})
    row = dict(question="Which? <<J>>", options=list("qrstuvwxyz"), answer="z", answer_letter="J", discipline="Law")
    files |= sources.hub("m-a-p/SuperGPQA", {"SuperGPQA-all.jsonl": sources.jsonl([row] * 26529)})
    annotated = [
        dict(r, question=f"Q <<{'ABCD'[r['answer']]}>>") for r in packed_lines(next(data.glob("mmlu_redux/*")))
    ]
    halves = {"one": annotated[:3000], "two": annotated[3000:]}
    parts = {f"{name}/data.parquet": sources.parquet(rows) for name, rows in halves.items()}
    readme = sources.readme({name: {"test": f"{name}/data*"} for name in halves})
    files |= sources.hub("edinburgh-dawg/mmlu-redux-2.0", parts | {"README.md": readme})
    model = serve()
    words = ("--datasets", "mmmlu", "supergpqa", "mmlu_redux", *HMMT[:2], "--subsets", "de_de", "--num-prompts", 2)
    with sources.StandIn(files) as hub:
        run = bench(*CHAT, "--url", model.url, *words, env=hub.env(bench.folder))
    names = ("mmmlu_de_de", "mmmlu", "supergpqa", "supergpqa_Law", "mmlu_redux", *HMMT[:2])
    assert [run.row(name)["value"] for name in names] == [100] * 5 + [0, 0]
    prompts = "".join(asked.prompt for asked in model.asked)
    assert "\n\nWas? <<B>>\n\nA) None\n" in prompts and "or J.\n\nWhich? <<J>>\nA) q\nB) r\n" in prompts


@pytest.mark.xdist_group("nltk")
def test_ifbench_agrees_with_the_authors_checks_on_a_recorded_run(bench, serve, data):
    provide_nltk_data()
    recorded = {row["key"]: row for row in packed_lines(data / "recorded/ifbench/regraded.jsonl.gz")}
    recorded = {key: row for key, row in recorded.items() if None not in row["strict"]}
    rows = [row for row in json_lines(data / "ifbench/IFBench_test.jsonl") if row["key"] in recorded]
    bench.write("data/ifbench/IFBench_test.jsonl", sources.jsonl(rows).decode())
    replies = {row["prompt"]: recorded[row["key"]]["response"] for row in rows}
    run = bench(*CHAT, "--url", serve(lambda a: replies[a.prompt]).url, "--datasets", "ifbench", "--data-dir", "data")
    counts = {"Prompt-level-loose": 83 / 287, "Prompt-level-strict": 73 / 287}
    counts |= {"Inst-level-loose": 103 / 327, "Inst-level-strict": 88 / 327}
    assert {name: run.row(metric=f"{name}-accuracy")["value"] for name in counts} == {
        name: round(100 * share, 2) for name, share in counts.items()
    }
    assert [mark["outcome"] == "correct" for mark in marks(run)] == [all(recorded[r["key"]]["loose"]) for r in rows]


@pytest.mark.xdist_group("nltk")
def test_no_reply_breaks_a_check_of_ifbench(data):
    provide_nltk_data()
    references = [row["reference"] for row in entries("ifbench", data)[0].dataset.test]
    asked = {
        name: given
        for each in references
        for name, given in zip(each["instruction_id_list"], each["kwargs"], strict=True)
    }
    assert asked.keys() == CHECKS.keys() and len(CHECKS) == 58
    generator, pieces = random.Random(0), ["a", "Question 1", "İ", "😀", "<i>", "</em>", *" \n\r\t\0*.\"',?!()[", "12"]
    for _ in range(150):
        reply = "x" * generator.randrange(2) + "".join(generator.choices(pieces, k=generator.randrange(1, 9)))
        assert {CHECKS[name](reply, **given) for name, given in asked.items() if name != "words:start_verb"} == {
            True,
            False,
        }


def graded_code(bench, serve, data_dir, name, replies, *words):
    require(shutil.which("bwrap"), "code benchmarks need bubblewrap")
    server = serve(lambda asked: f"```python\n{replies[asked.prompt.partition('python' + chr(10))[2][:-4]]}\n```")
    return marks(bench(*CHAT, "--url", server.url, "--datasets", name, "--data-dir", data_dir, *words))


def test_humaneval_plus_agrees_with_evalplus_on_a_recorded_run(bench, serve, data):
    """Every eighth task; tools/real/evalplus.py runs them all."""
    tasks = packed_lines(data / "evalplus/HumanEvalPlus.jsonl.gz")[::8]
    bench.write("data/evalplus/HumanEvalPlus.jsonl", sources.jsonl(tasks).decode())
    code = {row["task_id"]: row["completion"] for row in packed_lines(next(data.glob("recorded/evalplus/T0*")))}
    replies = {task["prompt"].strip(): code[task["task_id"]] for task in tasks}
    passed = {
        m["gold"] for m in graded_code(bench, serve, "data", "humaneval_plus", replies) if m["outcome"] == "correct"
    }
    verdicts = json_lines(data / "recorded/evalplus/verdicts.jsonl")
    verdicts = [row for row in verdicts if row["task_id"] in {task["task_id"] for task in tasks}]
    assert passed == {row["task_id"] for row in verdicts if row["base"] == row["plus"] == "pass"}
    assert 0 < len(passed) < len(tasks)


def test_mbpp_plus_passes_canonical_solutions_and_fails_changed_ones(bench, serve, data):
    """Some tasks of each special rule; tools/real/evalplus.py runs them all."""
    chosen = {f"Mbpp/{number}" for number in (3, 4, 7, 63, 75, 106, 115, 124, 252, 278, 558, 580, 581, 722, 737)}
    tasks = [task for task in packed_lines(data / "evalplus/MbppPlus.jsonl.gz") if task["task_id"] in chosen]
    bench.write("data/evalplus/MbppPlus.jsonl", sources.jsonl(tasks).decode())
    replies = {task["prompt"].strip(): task["canonical_solution"] for task in tasks}
    wrong = {0: "return [[object()]]", 1: "\n  while True:\n    pass"}
    replies |= {tasks[n]["prompt"].strip(): f"def {tasks[n]['entry_point']}(*a): {body}" for n, body in wrong.items()}
    found = graded_code(bench, serve, "data", "mbpp_plus", replies)
    assert [mark["outcome"] for mark in found] == ["wrong"] * 2 + ["correct"] * (len(tasks) - 2)
    assert "too slow" in found[1]["note"]


def test_the_hubs_form_of_mbpp_plus_has_the_releases_prompt(bench, serve):
    row = dict(task_id=2, prompt="Double it.", code="", test_list=["assert f(1) == 2"], test="assert f(4) == 8")
    bench.write("data/evalplus/mbppplus.jsonl", sources.jsonl([row, dict(row, test="assert f(4) == 9")]).decode())
    replies = {'"""\nDouble it.\nassert f(1) == 2\n"""': "def f(x):\n    return 2 * x"}
    assert [mark["outcome"] for mark in graded_code(bench, serve, "data", "mbpp_plus", replies)] == ["correct", "wrong"]
