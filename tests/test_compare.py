"""`--compare`, and the pairwise table of a run with several models."""

import ast
import csv
import json
import shutil

import pytest
from scipy import stats
from support.command import Bench
from support.quiz import quiz
from support.server import Server, error, right

from ais_bench.benchmark import run as run_from_python

WRONG = {"good": range(2), "alike": range(1, 4), "bad": range(1, 21)}
TWO = """
class Other(BaseDataset):
    @staticmethod
    def load():
        return [dict(question=f"question {n} <<A>>", answer="A") for n in range(100, 400)]

datasets.append(dict(dataset, abbr="other", type=Other))
"""


def by_name(asked):
    """Each model gains on `other` what it loses on `quiz`."""
    model = asked.body["model"]
    wrong = asked.row in WRONG[model] or (model == "good" and 100 <= asked.row < 118)
    return "no idea" if wrong else right(asked)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    bench, server = Bench(tmp_path_factory.mktemp("runs")), Server(by_name)
    yield {name: bench(quiz(bench, server, 100), "--model-name", name).folder for name in WRONG}
    server.stop()


def written(bench, ending):
    return max(bench.folder.glob(f"outputs/compare/compare_*{ending}")).read_text(encoding="utf-8")


def compare(bench, *words, status=0):
    run = bench("--compare", *words, status=status)
    return run.stdout, json.loads(written(bench, ".json"))


def test_a_worse_build_fails_the_gate(bench, runs):
    text, result = compare(bench, runs["good"], runs["bad"], status=1)
    (row,) = result["comparisons"]
    assert (row["score_a"], row["score_b"], row["difference"], row["b_better"], row["b_worse"]) == (98, 80, -18, 1, 19)
    assert row["p"] == pytest.approx(stats.binomtest(1, 20).pvalue) and row["verdict"] == "B is worse"
    assert -27 < row["ci95"][0] < -18 < row["ci95"][1] < -9
    assert result["pairs"][0]["flipped"] == {"quiz": {"b_better": [0], "b_worse": list(range(2, 21))}}
    assert result["pairs"][0]["settings"][0] == {"setting": "model", "a": "good", "b": "bad", "datasets": ["quiz"]}
    assert "FAIL: B is significantly worse (quiz)." in text and not result["passed"]
    assert "| quiz | 100 | 98.00 | 80.00 | -18.00 |" in written(
        bench, ".md"
    ) and "| model | good | bad | all |" in written(bench, ".md")


def test_the_margin(bench, runs):
    assert "by more than 5 points" in bench("--compare", runs["good"], runs["bad"], "--margin", 5, status=1).stdout
    compare(bench, runs["good"], runs["bad"], "--margin", 15, status=3)  # 18 is shown to be neither more nor less
    text, result = compare(bench, runs["good"], runs["bad"], "--margin", 30)
    assert "PASS" in text and result["comparisons"][0]["significant"]
    assert "--margin" in bench("--compare", runs["good"], runs["bad"], "--margin", "-1", status=2).stderr
    assert "only with --compare" in bench(quiz(bench, "http://127.0.0.1:1"), "--margin", 1, status=2).stderr


def test_a_better_or_like_build_passes(bench, runs):
    assert "B is better" in bench("--compare", runs["bad"], runs["good"]).stdout
    text, result = compare(bench, runs["good"], runs["alike"])
    assert f"no detectable difference, within {-result['comparisons'][0]['ci95'][0]:.2f} points" in text


def test_from_python_by_stamp_and_by_work_folder(bench, runs, tmp_path):
    shutil.copytree(runs["good"], tmp_path / runs["good"].name)
    result = run_from_python(compare=[runs["good"].name, runs["bad"].parent], work_dir=tmp_path)
    assert result.comparisons[0].difference == -18 and not result.passed
    assert result.report.startswith(str(tmp_path / "compare"))


def test_a_gain_elsewhere_does_not_hide_a_worse_benchmark(bench, serve, runs):
    config = quiz(bench, serve(by_name), 100, TWO)
    text, result = compare(bench, *(bench(config, "--model-name", name).folder for name in ("good", "bad")), status=1)
    rows = {row["dataset"]: row for row in result["comparisons"]}
    assert rows["overall"]["difference"] == 0 and "worse (quiz)" in text
    assert rows["other"]["p_corrected"] == pytest.approx(2 * rows["other"]["p"])
    assert "that was paired. Not compared: other." in bench("--compare", result["run_a"], runs["good"]).stdout


def test_questions_pair_in_any_order_and_under_any_prompt(bench, serve, runs):
    changed = """
    rows.reverse()
    infer_cfg["prompt_template"]["template"] = "Please: {question}"
    """
    other = bench(quiz(bench, serve(by_name), 100, changed), "--model-name", "good", "--repeats", 2).folder
    _, result = compare(bench, runs["good"], other)
    assert [(row["questions"], row["b_better"], row["b_worse"]) for row in result["comparisons"]] == [(100, 0, 0)]
    assert {"repeats", "prompt version"} <= {change["setting"] for change in result["pairs"][0]["settings"]}


def test_a_part_of_the_questions_pairs_and_says_so(bench, serve, runs):
    part = bench(quiz(bench, serve(by_name), 100), "--model-name", "good", "--num-prompts", 30).folder
    text, result = compare(bench, runs["good"], part)
    assert result["comparisons"][0]["questions"] == 30 and "70 questions were asked in only one run" in text


@pytest.mark.parametrize(
    "change, words",
    [
        ("rows[7]['question'] += '!'", "different questions in `quiz`: 1 are only in A, and 1 only in B"),
        ("rows[7]['answer'] = 'A'", "different questions"),
        ("dataset['abbr'] = 'exam'", "No question has a score in both runs"),
        ("models = [dict(model, abbr=name) for name in 'xy']", "A has m; B has x, y"),
    ],
)
def test_what_cannot_be_paired_is_refused(bench, serve, runs, change, words):
    other = bench(quiz(bench, serve(), 100, change)).folder
    assert words in bench("--compare", runs["good"], other, status=2).stderr
    assert not (bench.folder / "outputs/compare").exists()


def test_what_is_no_scored_run_is_refused(bench, serve, runs):
    assert "No run `nowhere`" in bench("--compare", runs["good"], "nowhere", status=2).stderr
    unscored = bench(quiz(bench, serve(), 3), "--mode", "infer").folder
    assert "has no scores" in bench("--compare", runs["good"], unscored, status=2).stderr
    damaged = shutil.copytree(runs["bad"], bench.folder / "damaged")
    (damaged / "grades/m/quiz.jsonl").write_text("{")
    assert "Score them again" in bench("--compare", runs["good"], damaged, status=2).stderr


def test_a_failure_is_no_wrong_answer_and_passes_no_gate(bench, serve, runs):
    server = serve(lambda asked: error(400, "bad request body") if asked.row == 50 else by_name(asked))
    unfinished = bench(quiz(bench, server, 100), "--model-name", "good", "--retry", 1, status=1).folder
    text, result = compare(bench, runs["good"], unfinished, status=1)
    assert [(row["questions"], row["b_worse"], row["complete"]) for row in result["comparisons"]] == [(99, 0, False)]
    assert "INCOMPLETE" in text and f"--reuse {unfinished}" in text


def test_the_models_of_a_run_are_paired_and_runs_pair_by_abbr(bench, serve):
    config = quiz(bench, serve(by_name), 100)
    run = bench(config, "--model-name", *WRONG)
    rows = run.summary["comparisons"]
    assert [(row["a"], row["b"], row["significant"]) for row in rows] == [
        ("good", "alike", False),
        ("good", "bad", True),
        ("alike", "bad", True),
    ]
    assert rows[2]["p_corrected"] == pytest.approx(3 * stats.binomtest(0, 17).pvalue) and "B is worse" in run.stdout
    text, result = compare(bench, run.folder, bench(config, "--model-name", "bad", "good").folder)
    assert [(row["a"], row["b"], row["difference"]) for row in result["comparisons"]] == [
        ("A: bad", "B: bad", 0),
        ("A: good", "B: good", 0),
    ]
    assert "Only one run has the model alike" in text and "Not compared: alike." in text
    assert "A and B are the same run" in bench("--compare", run.folder, run.work_dir).stdout
    shutil.rmtree(run.folder / "grades/bad")
    assert "has no scores of bad" in bench("--compare", result["run_a"], run.folder, status=2).stderr


def test_a_ranking_on_a_mean_over_subjects_is_tested_as_one(bench, serve):
    recipe = """
summarizer = dict(attr="accuracy", summary_groups=[dict(name="mean", subsets=["quiz", "other"])])
recipe = dict(source="a paper", published={}, ranked_on="mean", expected_ranking=["bad", "good"])
"""
    run = bench(quiz(bench, serve(by_name), 100, TWO + recipe), "--model-name", "good", "bad")
    ranking = run.summary["ranking"]
    assert [entry["score"] for entry in ranking["measured"]] == [
        run.row("mean", model=m)["value"] for m in ("good", "bad")
    ]
    assert ranking["agreement"] == "not as expected, by a gap that these questions can tell apart"


def test_two_load_tests_compare(bench, serve):
    config = quiz(bench, serve(), 20, "summarizer = dict(attr='performance')")
    load = bench(config, "--mode", "perf").folder
    assert "throughput" in bench("--compare", load, load).stdout.lower()


RECORDED = """
import pathlib
from ais_bench.benchmark.datasets import MMLUDataset

datasets = [
    dict(
        dataset,
        abbr=file.stem,
        type=MMLUDataset,
        path=DATA + "/mmlu",
        name=file.stem,
        reader_cfg=dict(input_columns=["input", "A", "B", "C", "D"], output_column="target", train_split="dev"),
        infer_cfg=dict(infer_cfg, prompt_template=dict(type=PromptTemplate, template="{input}")),
    )
    for file in pathlib.Path(DATA, "mmlu/recorded/original_helm_combined").glob("*.csv")
]
summarizer = dict(attr="accuracy", summary_groups=[dict(name="mmlu", subsets=[each["abbr"] for each in datasets])])
"""


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def replayed(bench, data, column):
    """A scored run of one recorded model, and whether it is right on each recorded row."""
    folder, marks = bench.folder / column / "20240601_000000", {}
    for path in (data / "mmlu/recorded/original_helm_combined").glob("*.csv"):
        header, *rows = csv_rows(path)
        answers = {tuple(map(str.strip, [r[0], *ast.literal_eval(r[1])])): r[header.index(column)] for r in rows}
        lines = []
        for number, (*question, gold) in enumerate(csv_rows(data / f"mmlu/test/{path.stem}_test.csv")):
            answer = answers[key := tuple(map(str.strip, question))]
            marks[path.stem, key] = answer.strip() == gold
            line = dict(data_abbr=path.stem, id=number, success=True, uuid="", origin_prompt="", prediction=answer)
            lines.append(json.dumps(line) + "\n")
        bench.write(folder / f"predictions/m/{path.stem}.jsonl", "".join(lines))
    config = quiz(bench, "http://127.0.0.1", 0, f"DATA = {str(data)!r}{RECORDED}")
    bench(config, "--mode", "eval", "--reuse", "--work-dir", folder.parent)
    return folder, marks


@pytest.mark.parametrize(
    "a, b, p, status",
    [
        ("anthropic_claude-3-opus-20240229", "openai_gpt-4o-2024-05-13", pytest.approx(0.44, abs=0.005), 0),
        ("meta_llama-3-70b", "mistralai_mixtral-8x22b", pytest.approx(0.00004, abs=0.000005), 1),
    ],
)
def test_recorded_mmlu_answers(bench, data, a, b, p, status):
    (run_a, of_a), (run_b, of_b) = replayed(bench, data, a), replayed(bench, data, b)
    _, result = compare(bench, run_a, run_b, status=status)
    *subjects, overall = result["comparisons"]
    print(overall)
    assert (overall["questions"], overall["p"], overall["significant"]) == (14_015, p, bool(status))
    for row in (*subjects, overall):
        flips = [of_b[key] for key in of_a if row["dataset"] in (key[0], "overall") and of_a[key] != of_b[key]]
        assert row["p"] == pytest.approx(stats.binomtest(sum(flips), len(flips)).pvalue if flips else 1, rel=1e-9)
    assert len(subjects) == 57


def test_a_judged_dataset_is_paired_whatever_its_judge_is_called(bench, runs, serve):
    then = """
        from ais_bench.benchmark.configs.datasets._judge import judged
        datasets = [judged(dataset, rule_first=False)]
    """
    harsh = serve(lambda asked: "B" if asked.row % 2 else "A")
    judged = bench(quiz(bench, serve(), 100, then), "--judge-url", harsh.url).folder
    for a, b, status in ((runs["good"], judged, 1), (judged, runs["good"], 0)):
        _, result = compare(bench, a, b, status=status)
        assert result["complete"] and abs(result["comparisons"][0]["difference"]) == 48


def test_a_run_that_mixes_two_served_models_is_not_compared(bench, runs, serve):
    config = quiz(bench, serve(), 100, TWO)
    bench(config, "--model-name", "old")
    mixed = bench(quiz(bench, serve(), 100), "--model-name", "new", "--reuse").folder
    assert "holds the answers of new and old" in bench("--compare", mixed, runs["good"], status=2).stderr
