"""AISBench's postprocessors, and the evaluators for free text."""

import importlib
import math
import pickle
from importlib.util import find_spec

import pytest
from support.command import require
from support.quiz import quiz

from ais_bench.benchmark.registry import ICL_EVALUATORS, TEXT_POSTPROCESSORS


@pytest.fixture
def text_extra():
    require(
        all(map(find_spec, ("rouge_score", "sacrebleu", "jieba", "rapidfuzz"))), "the `text` extra is not installed"
    )


def scores(kind, predictions, references, **keys):
    evaluator = pickle.loads(pickle.dumps(ICL_EVALUATORS.build(dict(type=kind, **keys))))
    return {name: value for name, value in evaluator.score(predictions, references).items() if name != "details"}


@pytest.mark.parametrize(
    ("name", "keys", "text", "result"),
    [
        ("extract-non-reasoning-content", {}, "a</think>b</think> c ", "c"),
        ("extract-non-reasoning-content", dict(think_start_token="[", think_end_token="]"), "a[b]c[d]", "ac"),
        ("extract_non_reasoning_content_raw", {}, "<think>a</think>  return 1\n", "  return 1\n"),
        ("first-capital", {}, "it is É or B", "É"),
        ("last-capital", {}, "A or B, say", "B"),
        ("last-capital", {}, "none", ""),
        ("first-capital-multi", {}, "so ABD, not C", "ABD"),
        ("multiple-select", {}, "D, A and D", "AD"),
        ("first_option_postprocess_v1", dict(options="ABCD"), "A is out; the answer is C", "C"),
        ("last_option_postprocess", dict(options="ABCD"), "A, then C. Enough", "C"),
        ("match_answer_pattern", dict(answer_pattern=r"is (\w)"), "is x, is y", "x"),
        ("match_answer_pattern", dict(answer_pattern=r"\d+"), "is 12", "12"),
        ("general", {}, " The  Eiffel Tower!, Paris", "Eiffel Tower"),
        ("first_number_postprocess", {}, "from -1,200.5 to 3", -1200.5),
        ("first_number_postprocess", {}, "none", None),
        ("specific-xml-tag", dict(tag="<a>"), "<a>1</a><a> 2 </a>", "2"),
        ("specific-xml-tag", dict(tag="a"), "<a>1", "NO ANSWER FOUND"),
        ("gsm8k", {}, "so 1,200.\nQuestion: 5", "1200"),
        ("gsm8k_dataset", {}, "5 + 1\n#### 1,200", "1200"),
    ],
)
def test_postprocessors_by_their_registered_names(name, keys, text, result):
    assert TEXT_POSTPROCESSORS.bind(dict(type=name, **keys))(text) == result


def test_older_import_paths():
    for module, name in (("text", "last_option_postprocess"), ("model", "extract_non_reasoning_content")):
        found = getattr(importlib.import_module(f"ais_bench.benchmark.utils.{module}_postprocessors"), name)
        assert found is TEXT_POSTPROCESSORS.get(name)


def test_a_positional_rule_is_kept_and_its_misreadings_are_counted(bench, serve):
    server = serve(lambda asked: f"The answer is {asked.gold}" if asked.row < 3 else asked.gold)
    run = bench(quiz(bench, server, 4, "eval_cfg['pred_postprocessor'] = dict(type='first-capital')"))
    (result,) = run.folder.glob("grades/m/quiz.json")
    assert run.row()["value"] == 25 and '"misread":3' in result.read_text().replace(" ", "")


def test_exact_match_and_f1():
    predictions = ["The Eiffel tower.", "red apple pie", "+", "北京市", ""]
    references = [["x", "eiffel tower"], "apple pie crust dough", "-", "北京", "x"]
    assert scores("EMEvaluator", predictions, references) == {"score": 20}
    expected = {"f1": 100 * (1 + 4 / 7 + 0 + 4 / 5) / 5, "exact_match": 20}
    assert scores("F1Evaluator", predictions, references) == pytest.approx(expected)
    assert scores("SquadEvaluator", ["Paris\nIt is big."], ["paris"])["f1"] == 100


def test_matthews_correlation():
    # 2 true positives, 1 true negative, 1 false positive, no false negative
    assert scores("MccEvaluator", "1110", "1100") == pytest.approx({"matthews_correlation": 200 / math.sqrt(12)})
    assert scores("MccEvaluator", "11", "10") == {"matthews_correlation": 0}


def test_rouge_and_bleu(text_extra):
    found = scores("RougeEvaluator", ["the cat sat down"], ["the cat lay down"])
    assert found == pytest.approx({"rouge1": 75, "rouge2": 100 / 3, "rougeL": 75, "rougeLsum": 75})
    found = scores("JiebaRougeEvaluator", ["我们喜欢北京"], ["我们喜欢上海"])
    assert found == pytest.approx({"rouge1": 200 / 3, "rouge2": 50, "rougeL": 200 / 3})
    found = scores("BleuEvaluator", ["a b c d e", "f g h i"], [["x", "a b c d x"], "f g h i"])
    assert found["score"] == pytest.approx(100 * (8 / 9 * 6 / 7 * 4 / 5 * 2 / 3) ** 0.25)
    assert TEXT_POSTPROCESSORS.get("general_cn")("我们喜欢北京") == "我们 喜欢 北京"


def test_text_metrics_through_the_command(bench, serve, text_extra):
    then = "datasets = [dict(dataset, abbr=k, eval_cfg=dict(evaluator=k)) for k in ('RougeEvaluator', 'BleuEvaluator')]"
    then += "\nfor row in rows: row['answer'] = 'one two three four'"
    run = bench(quiz(bench, serve(lambda asked: "one two three four" if asked.row else ""), 2, then))
    assert run.row("RougeEvaluator", "rouge2")["value"] == 50
    assert run.row("BleuEvaluator", "score")["value"] == round(100 / math.e, 2)  # half the length


def test_edit_distance_picks_a_near_candidate_and_never_a_far_one(text_extra):
    reference = dict(candidates=[["A", "go home"], ["B", "buy some milk"]], label=1)
    replies = {"buy sum milk": 100, "The answer is B.": 100, "go home": 0, "I cannot say anything about it": 0}
    assert {reply: scores("EDAccEvaluator", [reply], [reference])["accuracy"] for reply in replies} == replies


@pytest.mark.parametrize("kind", ["EMEvaluator", "F1Evaluator", "DropOpenAIEvaluator"])
def test_numbers_keep_their_value(kind):
    same = [("(4.5).", "4.5"), ("−8", "-8"), ("1,000 men", "1000 men"), ("$2.50", "2.5"), (".5", "0.5"), ("7.", "7")]
    different = [("2.75", "275"), ("2.75.", "275"), ("-8", "8"), ("-$8", "8"), ("1/2", "12"), ("10", "1")]
    for cases, score in ((same, 100), (different, 0)):
        assert set(scores(kind, *zip(*cases, strict=True)).values()) == {score}


def test_squads_own_name_keeps_its_rule():
    assert scores("SquadEvaluator", ["2.75"], ["275"])["exact_match"] == 100
