"""The benchmarks of knowledge and reading: their golds, their rules, their layouts and recorded runs."""

import gzip
import json
import random
import shutil

import pytest
from support.command import json_lines
from support.entries import entries
from support.sources import jsonl, mmlu_pro_splits, recorded_mmlu_pro

from ais_bench.benchmark import datasets as shipped
from ais_bench.benchmark.errors import ConfigError
from ais_bench.benchmark.grading.short_answer import extract_short_answer, extract_word

BASE_MODEL = ("--models", "vllm_api_general", "--batch-size", "32")
MMLU_PRO_ROW = json.dumps(dict(question="Q?", options=["x", "y"], answer="A", category="math"))


@pytest.fixture(scope="module")
def mmlu_pro(data, tmp_path_factory):
    """The recorded run, and a data folder with its questions in the hub's files."""
    recorded, folder = recorded_mmlu_pro(data), tmp_path_factory.mktemp("data")
    write(folder / "mmlu_pro", mmlu_pro_splits(recorded))
    return recorded, folder


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def grade(entry, reply, gold, row=None):
    answer = entry.grading.extract(reply, row or {})
    return entry.grading.evaluator.grade(answer, gold, row or {}) if answer else None


def wrong_golds(datasets, forms, golds=lambda gold: [gold]):
    """The replies that give a gold and are not graded right, and the number of rows."""
    rows = [(entry, row, entry.gold(row)) for entry in datasets for row in entry.dataset.test]
    wrong = [
        (entry.abbr, reply)
        for entry, row, gold in rows
        for reply in (form.format(each) for form in forms for each in golds(gold))
        if not getattr(grade(entry, reply, gold, row), "correct", False)
    ]
    return wrong, len(rows)


def test_a_line_ending_in_a_cell_is_a_newline(tmp_path):
    write(tmp_path, {"val/law_val.csv": 'id,question,A,B,C,D,answer\r\n0,"one\r\ntwo\rthree",w,x,y,z,A\r\n'})
    (row,) = shipped.CEvalDataset.read(str(tmp_path), "law")["val"]()
    assert row["question"] == "one\ntwo\nthree"


@pytest.mark.parametrize(
    ("name", "size"),
    [
        *[("mmlu", 14042), ("gpqa", 198), ("gpqa_main", 448), ("gpqa_extended", 546), ("ceval", 1346)],
        *[("cmmlu", 1466), ("arc_c", 299), ("arc_e", 570), ("piqa", 200), ("boolq", 200)],
    ],
)
def test_every_gold_letter_is_right_against_itself(data, name, size):
    def is_there(cfg):
        return name != "cmmlu" or (data / f"cmmlu/test/{cfg['name']}.csv").exists()

    split = {"test_split": "validation"} if name.startswith("arc") else {}
    assert wrong_golds(entries(name, data, is_there, **split), ["{}", "Answer: {}"]) == ([], size)


def test_every_other_gold_is_right_against_itself(data, mmlu_pro, tmp_path):
    assert wrong_golds(entries("mmlu_pro", mmlu_pro[1]), ["{}", "The answer is ({})."]) == ([], 12032)
    assert wrong_golds(entries("bbh", data), ["{}", "So the answer is {}."]) == ([], 6511)
    assert wrong_golds(entries("bbh_official", data), ["So the answer is {}."]) == ([], 6511)
    assert wrong_golds(entries("drop", data), ["{}", "Answer: {}"], lambda gold: gold.split("|")) == ([], 200)
    trivia = json_lines(data / "triviaqa/triviaqa_sm_sub.jsonl")
    rows = [dict(question=row["context"], answer=dict(value=row["answer"], aliases=row["aliases"])) for row in trivia]
    hellaswag = (data / "hellaswag/validation_preprocessed.jsonl").read_bytes()
    write(tmp_path, {"triviaqa/validation.jsonl": jsonl(rows), "hellaswag/hellaswag.jsonl": hellaswag})
    assert wrong_golds(entries("triviaqa", tmp_path), ["{}", "Answer: {}"], list) == ([], 200)
    assert wrong_golds(entries("hellaswag", tmp_path), ["{}"]) == ([], 200)


@pytest.mark.parametrize(("kind", "name"), [("cot", "bbh_official"), ("direct", "bbh_official_direct")])
def test_recorded_bbh_gives_the_authors_figures(bench, serve, data, kind, name):
    """With reasoning, the server knows only the authors' whole prompts. Their direct ones have other examples."""

    def key(prompt):
        return prompt if kind == "cot" else prompt.rpartition("\n\nQ: ")[2]

    replies, published = {}, {}
    for file in data.glob(f"bbh/recorded/code-davinci-002-{kind}/*.json.gz"):
        for output in json.loads(gzip.decompress(file.read_bytes()))["outputs"]:
            replies.setdefault(key(output["input"]), []).append(output["prediction"])
        metrics = json_lines(file.with_name(file.name.replace(".json.gz", "_eval_metrics.jsonl")))[0]
        published[file.name.partition("_few_shot")[0]] = round(metrics["accuracy"], 2)
    server = serve(lambda asked: replies[key(asked.prompt)].pop())
    run = bench(*BASE_MODEL, "--url", server.url, "--datasets", name, "--data-dir", data, "--subsets", *published)
    assert {task: run.row(f"bbh-{task}", "score")["value"] for task in published} == published
    assert len(published) == (8 if kind == "cot" else 3)
    assert f"{len(published)} of 27" in run.stdout


def test_recorded_mmlu_pro_gives_the_authors_count(bench, serve, mmlu_pro):
    recorded, folder = mmlu_pro
    replies = {}
    for row in recorded:
        options = "\n".join(f"{letter}. {text}" for letter, text in zip("ABCDEFGHIJ", row["options"], strict=False))
        question = f"Question:\n{row['question']}\nOptions:\n{options}\nAnswer: Let's think step by step."
        replies.setdefault((row["category"], question), []).append(row["generated_text"])

    def replay(asked):
        category = asked.prompt.partition(" about ")[2].partition(".")[0]
        return replies[category, asked.prompt.rpartition("The answer is (B).\n\n")[2]].pop(0)

    server = serve(replay)
    run = bench(*BASE_MODEL, "--url", server.url, "--datasets", "mmlu_pro_official", "--data-dir", folder)
    row = run.row("mmlu_pro-weighted")
    marks = [mark for path in run.folder.glob("grades/*/*.jsonl") for mark in json_lines(path)]
    assert (sum(mark["outcome"] == "correct" for mark in marks), row["samples"], row["value"]) == (6258, 12032, 52.01)
    assert "N/A" not in server.asked[0].prompt


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Let me see.\nAnswer: Paris", "Paris"),
        ("**Answer:** *Moby Dick*.", "Moby Dick"),
        ("**Final Answer**:\n\n42 yards", "42 yards"),
        ("The answer is Rome. Wait, no.\nThe answer is **Milan**. It is larger.", "Milan"),
        ("The answer is Paris. It lies on the Seine.", "Paris"),
        ("Answer: J. K. Rowling", "J. K. Rowling"),
        ("Answer: $\\boxed{\\text{St. Louis}}$", "St. Louis"),
        ("It follows that\n\\[\\boxed{17}\\]", "17"),
        ("Answer: 3\n\nQuestion: And the next?\nAnswer: 4", "3"),
        ("Answer: 3\nYou might think the answer is 4.", "3"),
        ("<think>Answer: no</think>Onion.", "Onion"),
        ("I don't know.", ""),
        ("It could be many things.\nOne is this.", ""),
    ],
)
def test_short_answers(reply, answer):
    assert extract_short_answer(reply) == answer


def test_an_answer_is_always_a_part_of_the_reply():
    generator = random.Random(0)
    pieces = [
        "Answer:",
        "answer is ",
        "\\boxed{",
        "}",
        "$",
        "**",
        "\n",
        " ",
        ".",
        "yes",
        "No",
        ",",
        "<think>",
        "</think>",
    ]
    for _ in range(3000):
        reply = "".join(generator.choices(pieces, k=generator.randrange(14)))
        assert set(extract_short_answer(reply)) <= set(reply)
        assert extract_word(reply, ("yes", "no")) in reply.lower()


@pytest.mark.parametrize(
    ("task", "reply", "gold", "right"),
    [
        ("navigate", "So the answer is **no**, you do not return.", "No", True),
        ("navigate", "No one can say.", "No", None),
        ("navigate", "The answer is yes or no.", "Yes", None),
        ("formal_fallacies", "The argument is invalid.", "valid", False),
        ("formal_fallacies", "The argument is not valid.", "valid", None),
        ("boolean_expressions", "So it evaluates to `True`.", "True", True),
        ("object_counting", "So the answer is 14 instruments.", "14", True),
        ("multistep_arithmetic_two", "So the answer is 11,520.", "-11520", False),
        ("word_sorting", "So the answer is: barn, it&t, o'neil", "barn it&t o'neil", True),
        ("word_sorting", "So the answer is ['barn', 'damp'].", "barn damp", True),
        ("word_sorting", "So the answer is: 1) barn 2) damp", "barn damp", True),
        ("word_sorting", "So the answer is damp barn.", "barn damp", False),
        ("dyck_languages", "So the answer is `]]>`.", "] ] >", True),
        ("dyck_languages", "So the answer is ] ).", "] ) )", False),
        ("date_understanding", "So the answer is (B) 12/25/1937.", "(B)", True),
        ("date_understanding", "So the answer is 12/25/1937.", "(B)", True),
        ("date_understanding", "So the answer is 12/11/1937.", "(B)", False),
    ],
)
def test_bbh_reads_each_kind_of_answer(task, reply, gold, right):
    row, evaluator = {"input": "When?\nOptions:\n(A) 12/11/1937\n(B) 12/25/1937"}, shipped.BBHEvaluator()
    answer = shipped.bbh_postprocess(reply, task)
    assert (evaluator.grade(answer, gold, row).correct if answer else None) is right
    assert evaluator.grade(reply, gold, row).correct is bool(right)  # as AISBench's config hands it over


@pytest.mark.parametrize(
    ("reply", "golds", "f1", "exact"),
    [
        ("Answer: 4,034.0", "4034|53.2", 100, 100),
        ("Answer: 74.3%", "74.3", 100, 100),
        ("Answer: 2012", "2", 0, 0),
        ("Answer: 3 yards", "2 yards", 0, 0),
        ("Answer: 2-yard pass", "2", 50, 0),
        ("Answer: Hill and Romo", "Romo and Hill", 100, 100),
        ("Answer: 7, 25, and 1,200", "25 and 1200 and 7", 100, 100),
        ("Answer: Tony Hill and Shaun Romo", "Tony Romo and Shaun Hill", 100, 0),
        ("Answer: $74.3\\%$", "74.3", 100, 100),
        ("Answer: September 30, 1686", "30 September 1686", 100, 0),
    ],
)
def test_drop_has_the_papers_metrics(reply, golds, f1, exact):
    assert shipped.DropOpenAIEvaluator().grade(reply, golds, {}).scores == {"f1": f1, "exact_match": exact}


def test_triviaqa_wants_a_whole_name_and_boolq_takes_words():
    def scores(reply):
        return tuple(shipped.TriviaQAEvaluator().grade(reply, ["Jay-Z", "The Hov"], {}).scores.values())

    assert [scores(reply) for reply in ("Answer: jay z.", "Hov", "Hov or Nas himself")] == [(100, 100)] * 2 + [(0, 40)]
    replies = ("Answer: B", "Yes.", "No, it is not.", "A", "Answer: True", "Nobody knows")
    assert [shipped.boolq_postprocess(reply) for reply in replies] == ["B", "A", "B", "A", "A", ""]


def rows_of(name, folder):
    return list(entries(name, folder)[0].dataset.test)


def test_each_layout_of_a_benchmark_gives_the_same_rows(data, tmp_path):
    options = dict(text=["x", "y", "z"], label=["1", "2", "3"])
    authors = dict(stem="Q?", choices=[dict(text=t, label=n) for t, n in zip(*options.values(), strict=True)])
    scene = dict(
        activity_label="Tea", ctx_a="[header] Boil it. [title] Pour.", ctx_b="then", endings=list("wxyz"), label=2
    )
    passage = dict(
        passage="P.",
        qa_pairs=[dict(question="Q?", answer=dict(spans=["x", "y"]), validated_answers=[dict(number="2")])],
    )
    talk = dict(question_id=1, category="writing")
    goal = jsonl([dict(goal="g", sol1="x", sol2="y")])
    layouts = {
        "piqa": [
            {"piqa/valid.jsonl": goal, "piqa/valid-labels.lst": "1\n"},
            {"physicaliqa-train-dev/dev.jsonl": goal, "physicaliqa-train-dev/dev-labels.lst": "1\r\n\r\n"},
        ],
        "simpleqa": [
            {"simpleqa/simple_qa_test_set.csv": 'metadata,problem,answer\n{},"Who, then?",x\n'},
            {
                "simpleqa/simple_qa_test_set.csv": "\ufeff\r\nProblem; Answer\r\n  \r\nWho, then?;x\r\n"
            },  # a spreadsheet's
        ],
        "arc_c": [
            {"arc/ARC-Challenge-test.jsonl": jsonl([dict(question="Q?", choices=options, answerKey="3")])},
            {"ARC/ARC-c/ARC-Challenge-Test.jsonl": jsonl([dict(question=authors, answerKey="3")])},
        ],
        "boolq": [
            {"boolq/dev.jsonl": jsonl([dict(question="q", passage="p", answer=False)])},
            {"SuperGLUE/BoolQ/val.jsonl": jsonl([dict(question="q", passage="p", label="false")])},
        ],
        "hellaswag": [
            {"hellaswag/hellaswag_val.jsonl": jsonl([scene])},
            {
                "hellaswag/hellaswag.jsonl": jsonl(
                    [dict(query="Tea: Boil it.. Pour. Then", choices=list("wxyz"), gold=2)]
                )
            },
        ],
        "drop": [
            {"drop/drop_dataset_dev.json": json.dumps({"p1": passage})},
            {
                "drop_simple_eval/dev.jsonl": jsonl(
                    [dict(context="Passage: P.\nQuestion: Q?\nAnswer:", ref_text="x and y|2")]
                )
            },
        ],
        "triviaqa": [
            {
                "triviaqa/unfiltered-web-dev.json": json.dumps(
                    {"Data": [dict(Question="Q?", Answer=dict(Value="x", Aliases=["y"]))]}
                )
            },
            {"triviaqa/trivia-dev.qa.csv": "\ufeffQ?\t['x', 'y']\r\n\r\n"},
        ],
        "mt_bench": [
            {"mt_bench/question.jsonl": jsonl([dict(talk, turns=["a", "b"])])},
            {"mtbench/question.jsonl": jsonl([dict(talk, prompt=["a", "b"])])},
        ],
    }
    for name, pair in layouts.items():
        for number, files in enumerate(pair):
            write(tmp_path / f"{name}{number}", files)
        assert rows_of(name, tmp_path / f"{name}0") == rows_of(name, tmp_path / f"{name}1") != []
    shutil.copytree(data / "bbh/bbh", tmp_path / "BBH/data")
    with pytest.raises(ConfigError, match="cot-prompts/boolean_expressions"):
        entries("bbh", tmp_path)
    shutil.copytree(data / "bbh/cot-prompts", tmp_path / "BBH/lib_prompt")
    assert rows_of("bbh", tmp_path) == rows_of("bbh", data)
    assert len(list(shipped.DropOpenAIDataset.read(data / "drop/drop_original_format.json")["validation"]())) == 19
    (sample,) = shipped.TriviaQADataset.read(data / "triviaqa/triviaqa_sample.json")["validation"]()
    assert sample["answer"][0] == "Sunset Boulevard"


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("boolq", {"boolq/dev.jsonl": '{"question": "q", "passage": "p"}'}, "with answers"),
        (
            "piqa",
            {"piqa/valid.jsonl": '{"goal": "g", "sol1": "a", "sol2": "b"}', "piqa/valid-labels.lst": ""},
            "0 labels",
        ),
        ("arc_c", {"arc/ARC-Challenge-validation.jsonl": ""}, "add --split validation"),
        ("mmlu_pro", {"mmlu_pro/test.jsonl": MMLU_PRO_ROW}, "It gives the examples"),
        ("hellaswag", {"hellaswag/other.jsonl": ""}, "--download"),
        ("bbh", {"bbh/bbh/snarks.json": ""}, "add --subsets snarks$"),
        ("ceval", {"ceval/val/law_val.csv": ""}, "add --subsets law$"),
        ("triviaqa", {"triviaqa/validation.jsonl": '{"context": "Q", "answer": "x"}'}, "row 1"),
        ("simpleqa", {"simpleqa/simple_qa_test_set.csv": "question,answer\nq,a"}, "`problem`"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(tmp_path, name, files, message):
    write(tmp_path, files)
    with pytest.raises(ConfigError, match=message):
        entries(name, tmp_path)


def test_a_benchmarks_own_folder_serves_and_an_empty_one_does_not(data, tmp_path, monkeypatch):
    assert rows_of("piqa", data / "piqa") == rows_of("piqa", data)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "piqa").mkdir()
    with pytest.raises(ConfigError, match=r"No data at .* unset .*HF_DATASETS_OFFLINE"):
        entries("piqa", tmp_path)


def test_a_sample_of_a_benchmark_runs_and_is_marked_partial(bench, serve, data):
    words = ("--url", serve().url, "--datasets", "piqa", "boolq", "--data-dir", data, "--summarizer", "medium")
    run = bench(*BASE_MODEL, *words)
    assert "200 of 1,838" in run.stdout
    assert run.row("piqa")["value"] == (data / "piqa/valid-labels.lst").read_text().count("0") / 2
