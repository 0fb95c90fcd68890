"""The release gate: its three verdicts, `--against`, `--min-score`, and runs that stop once the verdict is settled."""

import asyncio
import json

import pytest
from aiohttp import web
from support.quiz import quiz
from support.server import Say, error, right

from ais_bench.benchmark import run as run_from_python

TOPICS = """
for n, row in enumerate(rows):
    row["topic"] = "rare" if n < RARE else f"topic{n % 3}"
eval_cfg["group_by"] = "topic"
"""
SCORED_BY = """
from ais_bench.benchmark.core.grades import Grade
from ais_bench.benchmark.openicl.icl_evaluator import SampleEvaluator

class Own(SampleEvaluator):
    binary = False

    def grade(self, answer, reference, row):
        return Grade(None, {"accuracy": SCORE})

eval_cfg["evaluator"] = dict(type=Own)
"""


def wrong(asked):
    return f"The answer is {'ABCD'[(asked.row + 1) % 4]}"


def wrong_on(rule):
    return lambda asked: wrong(asked) if rule(asked.row) else right(asked)


def stored(bench, server, size, then="", *words):
    return bench(quiz(bench, server, size, then), *words).folder


def compare(bench, *words, status):
    run = bench("--compare", *words, status=status)
    return run.stdout, json.loads(max(bench.folder.glob("outputs/compare/*.json")).read_text())


def test_too_little_evidence_is_never_a_pass(bench, serve):
    good, useless = serve(), serve(wrong)
    text, result = compare(bench, stored(bench, good, 5), stored(bench, useless, 5), "--margin", 1, status=3)
    assert result["decision"] == "inconclusive" and not result["passed"] and "more questions would settle" in text
    whole = stored(bench, good, 200)
    part = stored(bench, serve(wrong_on(lambda row: row % 4 == 0)), 200, "", "--num-prompts", 20)
    compare(bench, whole, part, "--margin", 1, status=3)
    text, result = compare(bench, whole, part, status=0)
    assert "PASS" not in text and result["decision"] is None

    _, result = compare(bench, whole, stored(bench, good, 200), "--margin", 1, status=3)
    enough = [stored(bench, good, 200 + result["gate"]["more_questions"]) for _ in "AB"]
    text, result = compare(bench, *enough, "--margin", 1, status=0)
    assert "PASS: B is shown to be no more than 1 point worse on quiz." in text and result["decision"] == "pass"


def test_repeats_are_suggested_where_they_would_settle_it(bench, serve):
    def coin(shift):
        return serve(lambda asked: right(asked) if (asked.attempt + asked.row + shift) % 3 else wrong(asked))

    runs = [stored(bench, coin(shift), 150, "", "--repeats", 2) for shift in (0, 1)]
    text, result = compare(bench, *runs, "--margin", 5, status=3)
    assert f"or --repeats {2 + result['gate']['more_repeats']} on both sides" in text


@pytest.mark.parametrize("rare, lost, status", [(20, 20, 1), (100, 12, 0), (8, 8, 3)])
def test_a_category_that_collapses_does_not_pass(bench, serve, rare, lost, status):
    topics = TOPICS.replace("RARE", str(rare))
    a = stored(bench, serve(wrong_on(lambda row: 400 <= row < 400 + lost)), 500, topics)
    b = stored(bench, serve(wrong_on(lambda row: row < lost)), 500, topics)
    text, result = compare(bench, a, b, "--margin", 5, status=status)
    assert result["comparisons"][-1]["decision"] == "pass"
    assert ("more than 25 points (quiz_rare)" in text and "--mode check" in text) == (status == 1)


def test_nothing_passes_against_a_reference_that_mostly_gave_no_answer(bench, serve):
    mute = stored(bench, serve(lambda asked: right(asked) if asked.row % 4 == 0 else Say("Hmm", "length")), 400)
    assert "A gave no answer to 75%" in compare(bench, mute, stored(bench, serve(), 400), "--margin", 5, status=3)[0]
    server = serve()
    bench(quiz(bench, server, 400), "--against", mute, "--margin", 5, status=3)
    assert len(server.asked) == 400


def test_what_an_equal_score_hides(bench, serve):
    a = stored(bench, serve(wrong_on(lambda row: row < 6)), 24, "", "--generation-kwargs", '{"temperature": 0}')
    b = stored(bench, serve(lambda asked: Say("Hmm", "length") if asked.row >= 18 else right(asked)), 24)
    text, result = compare(bench, a, b, status=0)
    (row,) = result["comparisons"]
    assert row["difference"] == 0
    assert row["changes"] == dict(changed_answers=50, truncated=[0, 25], unparsed=[0, 0], output_tokens=[5, 5])
    assert "50.0% of the answers changed" in text and "Sampling was left to the server for B: m, so" in text


def test_both_kinds_of_mean_are_labelled(bench, serve):
    then = """
    class Part(BaseDataset):
        load = staticmethod(lambda first, end: rows[first:end])

    datasets = [dict(dataset, abbr=f"part{a}", type=Part, first=a, end=b) for a, b in ((0, 10), (10, 100))]
    summarizer = dict(attr="accuracy", summary_groups=[dict(name="exam", subsets=["part0", "part10"])])
    """
    first, second = serve(wrong_on(lambda row: row < 5)), serve(wrong_on(lambda row: row >= 91))
    run = bench(quiz(bench, first, 100, then), "--url", first.url, second.url)
    row = run.summary["comparisons"][-1]
    assert (row["mean"], row["score_a"], row["score_b"]) == ("pooled over questions", 95, 91)
    assert row["mean_of_subjects"] == [run.row("exam", model=model)["value"] for model in ("m-A", "m-B")] == [75, 95]
    assert "pooled over questions, 95.00 and 91.00" in run.stdout and "are 75.00 and 95.00" in run.stdout


@pytest.mark.parametrize("least, status, word", [(60, 0, "PASS"), (78, 3, "INCONCLUSIVE"), (90, 1, "FAIL")])
def test_min_score(bench, serve, least, status, word):
    run = bench(quiz(bench, serve(wrong_on(lambda row: row % 5 == 0)), 100), "--min-score", least, status=status)
    assert f"{word}: " in run.stdout and run.summary["decision"] == word.lower()


def test_a_run_that_stopped_early_cannot_show_a_least_score(bench, serve):
    server = serve(wrong_on(lambda row: row % 4 == 0))
    run = bench(quiz(bench, server, 1000), "--against", stored(bench, server, 1000).parent, "--margin", 10)
    assert run.summary["gate"]["stopped_early"]
    assert "no final score" in bench("--reuse", "--mode", "viz", "--min-score", 50, status=3).stdout


def test_a_failing_run_stops_early_repeats_its_verdict_and_can_be_finished(bench, serve):
    reference = stored(bench, serve(), 1000)
    server = serve(wrong_on(lambda row: row % 4 == 0))
    run = bench(quiz(bench, server, 1000), "--against", reference.parent, "--margin", 1, status=1)
    asked, row, gate = len(server.asked), run.row("quiz"), run.summary["gate"]
    assert row["questions"] <= asked < 200 and f"saved {1000 - asked} of 1,000 requests" in run.stdout
    assert row["partial"].startswith("a sample of") and row["failed"] == 0 and gate["stopped_early"]
    assert "FAIL: " in run.stdout and len(run.predictions()) == asked
    assert (
        row["ci95"] is None and "leans towards the verdict" in run.stdout and "On all of them, expect" not in run.stdout
    )
    for words in (["--margin", 1], []):
        assert compare(bench, reference, run.folder, *words, status=1)[1]["gate"] == gate
    assert "Finish the run" in compare(bench, reference, run.folder, "--margin", 25, status=3)[0]
    for mode in ("eval", "viz"):
        assert bench("--reuse", "--mode", mode, status=1).summary["gate"] == gate

    finished = bench("--reuse", status=1)
    assert len(server.asked) == 1000 and finished.row("quiz")["value"] == 75 and not finished.row("quiz")["partial"]
    assert compare(bench, reference, run.folder, "--margin", 1, status=1)[1]["gate"] == finished.summary["gate"]
    assert not finished.summary["gate"]["stopped_early"]


def test_a_pass_waits_for_each_category_and_both_servers_stop(bench, serve):
    first, second = serve(), serve()
    config = quiz(bench, first, 1000, TOPICS.replace("RARE", "40"))
    run = bench(config, "--url", first.url, second.url, "--margin", 10)
    assert run.summary["decision"] == "pass" and max(len(first.asked), len(second.asked)) < 900
    assert 15 <= run.row("quiz_rare", model="m-B")["questions"] <= 18
    assert compare(bench, run.folder, run.folder, status=0)[1]["gate"] == run.summary["gate"]


def test_quick_right_answers_do_not_pass_a_model_whose_wrong_ones_are_slow(bench, serve):
    async def reply(asked):
        if asked.row % 5:
            return right(asked)
        while len(server.asked) < 400:  # so that all the early arrivals are right
            await asyncio.sleep(0.01)
        return wrong(asked)

    reference, server = stored(bench, serve(), 600), serve(reply)
    bench(quiz(bench, server, 600), "--against", reference, "--margin", 5, "--batch-size", 150, status=1)


def test_failed_requests_do_not_keep_it_from_stopping(bench, serve):
    reference = stored(bench, serve(), 1500)
    worse = wrong_on(lambda row: row % 8 == 1)
    server = serve(lambda asked: error(500, "busy") if asked.row % 20 == 0 and not asked.attempt else worse(asked))
    run = bench(quiz(bench, server, 1500), "--against", reference, "--margin", 1, "--retry", 1, status=1)
    assert run.summary["gate"]["stopped_early"] and run.summary["complete"] and len(server.asked) < 1000


def test_a_judged_run_stops_early(bench, serve):
    then = """
    from ais_bench.benchmark.configs.datasets._judge import judged
    datasets = [judged(dataset, rule_first=False)]
    """
    reference, harsh = stored(bench, serve(), 2000), serve(lambda asked: "B")
    words = ["--judge-url", harsh.url, "--against", reference, "--margin", 1]
    run = bench(quiz(bench, serve(), 2000, then), *words, status=1)
    assert run.summary["gate"]["stopped_early"] and len(harsh.asked) < 2000


def test_only_the_references_questions_are_asked(bench, serve):
    reference, server = stored(bench, before := serve(), 100, "", "--sample", 30), serve()
    config = quiz(bench, server, 100)
    result = run_from_python(config=bench.folder / config, against=reference, work_dir=bench.folder / "other")
    assert {asked.row for asked in server.asked} == {asked.row for asked in before.asked}
    assert result.decision is None and result.comparisons[0].questions == 30
    assert result.rows[0].partial == "a sample of 30 of 100 questions"
    first_rows = stored(bench, serve(), 100, "", "--num-prompts", 30)
    assert bench(config, "--against", first_rows).row()["partial"] == "the reference's 30 of 100 questions"


def test_what_cannot_be_gated_is_refused_before_any_request(bench, serve):
    unfinished = bench(quiz(bench, serve(lambda asked: error(400, "bad request body")), 4), status=1).folder
    other, server = stored(bench, serve(), 4, "dataset['abbr'] = 'exam'"), serve()
    config = quiz(bench, server, 4)
    for words, message in [
        (["--against", unfinished], "Finish it first"),
        (["--against", other], "no score on any question of `quiz`"),
        (["--against", "nowhere"], "--against takes a run's folder"),
        (["--against", other.parent, "--reuse"], "this very run"),
        (["--margin", 1], "--margin works only with"),
        (["--min-score", 50, "--mode", "perf"], "is for accuracy runs"),
    ]:
        assert message in bench(config, *words, status=2).stderr
    assert not server.asked


def test_two_prompts_for_one_benchmark_are_paired(bench, serve):
    then = """
    terse = dict(infer_cfg, prompt_template=dict(type=PromptTemplate, template="Quick! {question}"))
    datasets = [dataset, dict(dataset, infer_cfg=terse)]
    summarizer = dict(attr="accuracy", summary_groups=[dict(name="all", subsets=["quiz"])])
    """
    server = serve(lambda asked: wrong(asked) if "Quick" in asked.prompt and asked.row % 2 else right(asked))
    config = quiz(bench, server, 300, then)
    run = bench(config, "--sample", 40)
    (row,) = run.summary["comparisons"]
    assert (row["a"], row["b"], row["questions"], row["significant"]) == ("m, prompt 1", "m, prompt 2", 40, True)
    assert [run.row(name)["value"] for name in ("all", "all@2")] == [100, row["score_b"]]
    assert bench(config, "--margin", 1, status=1).summary["gate"]["stopped_early"]


def test_the_longest_replies_go_first(bench, serve):
    def reply(asked):
        choice = {"message": {"content": right(asked)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 9, "completion_tokens": 1 + asked.row * 7 % 10}
        return web.json_response({"choices": [choice], "usage": usage})

    server, longest_first = serve(reply), [7, 4, 1, 8, 5, 2, 9, 6, 3, 0]
    config = quiz(bench, server, 10)
    run = bench(config, "--repeats", 3, "--batch-size", 1)
    assert [asked.row for asked in server.asked] == [*range(10), *(row for row in longest_first for _ in range(2))]
    assert [(line["id"], line["repeat"]) for line in run.predictions()] == [(n // 3, n % 3) for n in range(30)]
    server.asked.clear()
    bench(config, "--against", run.folder, "--batch-size", 1)
    assert [asked.row for asked in server.asked] == longest_first


def test_a_run_does_not_pass_against_itself_by_mistake(bench, serve):
    good, bad = serve(), serve(wrong_on(lambda row: row % 2))
    reference = stored(bench, good, 100)
    assert "same run" in bench("--compare", reference, reference.parent, "--margin", 10, status=2).stderr
    assert "same run" in bench("--compare", reference, reference, "--margin", 10, status=2).stderr
    config = quiz(bench, good, 100)
    gated = bench(config, "--against", reference, "--url", bad.url, "--margin", 10, status=1).folder
    assert "--mode viz" in bench("--compare", gated, gated, "--margin", 10, status=2).stderr
    both = bench(config, "--url", good.url, bad.url).folder
    compare(bench, both, both, "--margin", 10, status=1)


@pytest.mark.parametrize("least, status", [(73, 3), (70, 0)])
def test_min_score_allows_for_zeros_that_few_partial_scores_miss(bench, serve, least, status):
    then = SCORED_BY.replace("SCORE", "80")
    bench(quiz(bench, serve(), 30, then), "--min-score", least, status=status)


def test_scores_beyond_the_evaluators_bounds_get_no_verdict(bench, serve):
    then = SCORED_BY.replace("SCORE", "100 if answer == reference else -300")
    reference, config = (
        stored(bench, serve(), 100, then),
        quiz(bench, serve(wrong_on(lambda row: row % 9 == 0)), 100, then),
    )
    assert "12 scores lie outside 0 to 100" in bench(config, "--against", reference, "--margin", 5, status=3).stdout


def test_a_pass_on_the_first_rows_claims_no_more(bench, serve):
    reference, config = stored(bench, serve(), 100), quiz(bench, serve(wrong_on(lambda row: row >= 50)), 100)
    run = bench(config, "--against", reference, "--margin", 10, "--num-prompts", 50)
    assert "only for the first rows" in run.summary["conclusion"]
