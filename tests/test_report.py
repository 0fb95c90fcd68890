"""The report of a run, as a reader meets it in a browser."""

import base64
import json
import random
import re
import shutil

import pytest
from aiohttp import web
from support.browser import opened
from support.command import Bench
from support.quiz import quiz
from support.server import Say, Server, error, right

MARKUP = (
    "</script><script>document.title='ran'</script><!-- <script> <img src=x.png onerror=\"document.title='ran'\">"
    "<link rel=stylesheet href=x.css><iframe src=x.html></iframe> ![a](x.png) $data ${1} &lt; \\u003c \u2028\x01"
)
TOPICS = """
for n, row in enumerate(rows):
    row["topic"] = ["代数", "history"][n % 2]
eval_cfg["group_by"] = "topic"
model["prices"] = dict(input=1000, output=2000)
model["max_out_len"] = 16
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """`strong` is always right. `weak` loses rows 0 to 4, each in its own way, and row 5 in one repeat."""
    seen = set()

    def reply(asked):
        if asked.body["model"] == "strong":
            return Say(f"😀 答案如下。Answer: {asked.gold}", reasoning=f"先想一想 thought-{asked.row}-end")
        special = {
            0: "Answer: D",
            1: Say("", "length", "never finished"),
            2: "no idea",
            3: error(400, "This model's maximum context length is 8 tokens", "context_length_exceeded"),
            4: 'It is "so"\\ Answer: D',
            5: right(asked) if 5 in seen else "Answer: D",
        }
        seen.add(asked.row)
        return special.get(asked.row, right(asked))

    bench, server = Bench(tmp_path_factory.mktemp("report")), Server(reply)
    yield bench(quiz(bench, server, 30, TOPICS), "--model-name", "strong", "weak", "--repeats", 2)
    server.stop()


@pytest.fixture
def report(browser, run):
    with opened(browser, run.summary_file(".html")) as report:
        yield report


def test_the_figures_are_those_of_the_summary(run, report):
    assert f"Report: {run.summary_file('.html').relative_to(run.work_dir.parents[1])}" in run.stdout
    weak = run.row("quiz", model="weak")
    assert weak["value"] == 81.67
    assert ["weak", "81.67", "{:.2f} to {:.2f}".format(*weak["ci95"])] in [row[2:5] for row in report.rows("scores")]
    assert report.rows("lost-points")[1][3:] == ["8.33", "3.33", "3.33", "3.33", "–"]
    assert report.page.locator(".heat").all_inner_texts() == ["100.0", "83.3", "100.0", "80.0"]
    assert report.page.locator("#repeats circle title").all_text_contents()[2:] == [
        "weak: 81.67 at 1",
        f"weak: {run.row('quiz', 'pass@2', 'weak')['value']} at 2",
    ]
    assert "limit 16" in report.page.text_content("#reply-lengths svg")
    assert report.rows("usage")[0][:5] == ["strong", "60", "600", "–", "300"] and "1.2000" in report.rows("usage")[0]
    assert ["max_out_len", "16", "16"] in report.rows("settings") and "--repeats 2" in report.text("#settings")
    assert "↑0 ↓6" in report.rows("pairs")[0] and report.rows("pairs")[0][-1] == "B is worse"
    assert "Do not publish" not in report.text("main") and "selection" not in report.text("main")


def test_filters(report):
    assert report.listed() == list(range(20))
    report.page.click("text=Next")
    assert report.listed() == list(range(20, 30))
    assert report.filter(questions="models disagree") == [0, 1, 2, 3, 4, 5]
    assert report.filter(subject="quiz: 代数") == [0, 2, 4]
    assert report.filter(subject="all", questions="repeats disagree") == [5]
    for outcome, ids in {"wrong": [0, 4, 5], "truncated": [1], "unparsed": [2], "rejected": [3]}.items():
        assert report.filter(questions="all", outcome=outcome) == ids
    assert report.filter(outcome="any but correct", model="strong") == []
    report.page.click("#lost-points button >> text=8.33")
    assert report.listed() == [0, 4, 5]


def test_search_reads_prompts_reasoning_and_replies(report):
    assert report.filter(search="QUESTION 17 <<") == [17]
    assert report.filter(search="thought-21-end") == [21]
    assert report.filter(search='"so"\\') == [4]
    assert report.filter(search="maximum context") == [3]
    assert report.filter(search="fingerprint") == []  # a field's name is not text
    assert len(report.filter(search="答案如下")) == 20
    assert report.filter(model="weak") == []


def test_a_question_shows_every_reply_with_its_answer_marked(report):
    question = report.open_question(4)
    assert "question 4 <<A>>" in question.locator(".prompt").inner_text()
    assert question.locator("mark").all_inner_texts() == ["A", "D"] and question.locator(".reply").count() == 4
    assert re.search(r"answer\s+D\s+gold\s+A\s+rule\s+\w", question.locator(".facts").last.inner_text())
    assert "thought-4" not in question.inner_text()
    question.locator(".reasoning summary").first.click()
    question.get_by_text("先想一想 thought-4-end").wait_for()


def test_the_keyboard_reaches_a_reply(report):
    keyboard = report.page.keyboard
    keyboard.press("/")
    keyboard.type("no idea")
    assert report.listed() == [2]
    keyboard.press("Tab")
    keyboard.press("Enter")
    report.page.locator(".reply pre", has_text="no idea").first.wait_for()


def test_light_and_dark(browser, run):
    def background(report):
        return report.page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")

    with opened(browser, run.summary_file(".html"), color_scheme="dark") as report:
        dark = background(report)
        report.page.click("#theme")
        assert max(map(int, re.findall(r"\d+", dark))) < 50 < min(map(int, re.findall(r"\d+", background(report))))


def test_markup_stays_text(bench, serve, browser):
    server = serve(lambda asked: Say(f"{MARKUP} Answer: A", reasoning=MARKUP))
    names = f"""
    rows[0]["question"] = {MARKUP!r}
    model["abbr"], dataset["abbr"] = "</title><img src=m.png>", "<img src=d.png>(["
    model["generation_kwargs"] = dict(user={MARKUP!r})
    """
    with opened(browser, bench(quiz(bench, server, 2, names)).summary_file(".html")) as report:
        report.unfold()
        assert report.page.title() == report.text("h1") == "</title><img src=m.png> on <img src=d.png>(["
        shown = report.page.locator(".question").first.locator("pre").all_text_contents()
        assert shown == [MARKUP, MARKUP, f"{MARKUP} Answer: A"]
        assert report.page.locator("body :is(img, iframe, link), main script").count() == 0
        assert report.filter(search="<iframe src") == [0, 1]


def test_an_incomplete_run_says_so(bench, serve, browser):
    server = serve(lambda asked: error(400, "bad request body") if asked.row == 1 else right(asked))
    run = bench(quiz(bench, server, 4), "--retry", 1, status=1)
    with opened(browser, run.summary_file(".html")) as report:
        assert "This run is incomplete" in report.text("header") and "100.00 provisional" in report.text("header")
        assert report.filter(outcome="failed") == [1]
        assert "bad request body" in report.open_question().inner_text()


def test_a_confidential_benchmark_is_flagged_and_never_in_plain_text(bench, serve, browser):
    page = bench(quiz(bench, serve(), 4, "Quiz.confidential = True")).summary_file(".html")
    assert "question 3" not in page.read_text(encoding="utf-8")
    with opened(browser, page) as report:
        assert "Do not publish this page" in report.text("header")
        assert report.filter(search="question 3") == [3]


def test_long_replies_give_a_stated_selection_with_failures_first(bench, serve, browser):
    def reply(asked):
        noise = base64.b64encode(random.Random(asked.row).randbytes(150_000)).decode()
        return Say(right(asked) if asked.row % 10 < 9 else "no idea", reasoning=noise)

    page = bench(quiz(bench, serve(reply), 200)).summary_file(".html")
    assert 15e6 < page.stat().st_size < 22e6
    with opened(browser, page) as report:
        stated = re.search(r"20 of 20 that lost points, and (\d+) of 180 correct", report.text("#samples"))
        assert 50 < int(stated[1]) < 100
        assert report.filter(search="no idea") == list(range(9, 200, 10))
        assert 0 < len(report.filter(search="question 19")) < 11  # the selection reaches the end of the run


def test_metrics_that_are_not_right_or_wrong(bench, serve, browser):
    evaluators = """
    from ais_bench.benchmark.openicl.icl_evaluator import BaseEvaluator, SampleEvaluator
    from ais_bench.benchmark.records import Grade

    class Corpus(BaseEvaluator):
        def score(self, predictions, references):
            return {"bleu": 312.5}

    class Rating(SampleEvaluator):
        bounds = (1, 10)
        def grade(self, answer, reference, row):
            return Grade(scores={"score": 8.2})

    infer_cfg["prompt_template"]["template"] = "Why not answer this?\\n\\n{question}"
    datasets = [dict(dataset, abbr=k.__name__, eval_cfg=dict(evaluator=dict(type=k))) for k in (Corpus, Rating)]
    """
    run = bench(quiz(bench, serve(), 3, evaluators), "--model-name", "a", "b")
    assert [(row["dataset"], row["score_a"]) for row in run.summary["comparisons"]] == [("Rating", 8.2)]
    with opened(browser, run.summary_file(".html")) as report:
        assert [row[3] for row in report.rows("scores")] == ["312.50", "312.50", "8.20", "8.20"]
        assert report.filter(outcome="wrong") == [] and len(report.filter(outcome="partial")) == 3
        assert report.text(".excerpt").strip() == "question 0 <<A>>"  # not the instruction that all share
        assert "8.2 of 10" in report.open_question().inner_text()
        assert "not known for Corpus" in report.text("#lost-points")
        assert "Not paired, because the evaluator scores only the whole dataset: Corpus." in report.text("#scores")


def test_a_rating_is_drawn_on_its_own_scale(bench, serve, browser):
    rating = """
    AccEvaluator = type("Rating", (AccEvaluator,), dict(bounds=(1, 10), scores=lambda self, grade: {"score": 7}))
    eval_cfg["evaluator"] = dict(type=AccEvaluator)
    """
    with opened(browser, bench(quiz(bench, serve(), 3, rating)).summary_file(".html")) as report:
        assert max(map(float, report.page.locator("#scores th text").all_text_contents())) == 10


def test_a_likelihood_run_shows_its_options(bench, serve, browser):
    def echo(asked):
        tokens = re.findall(r" ?\S+", asked.prompt)
        found = {"tokens": [*tokens, "!"], "token_logprobs": [None, *(-len(token) for token in tokens[1:]), 0]}
        usage = {"prompt_tokens": len(tokens), "completion_tokens": 1}
        return web.json_response({"choices": [{"text": asked.prompt + "!", "logprobs": found}], "usage": usage})

    likelihood = """
    model["type"], rows[1]["answer"] = VLLMCustomAPI, "A"
    infer_cfg["inferencer"] = dict(type="LLInferencer", continuations=dict(A=" elephant", B=" ant"))
    del eval_cfg["pred_postprocessor"]
    """
    with opened(browser, bench(quiz(bench, serve(echo), 2, likelihood)).summary_file(".html")) as report:
        assert report.filter(search="elephant") == [0, 1]
        question = report.open_question()
        assert question.locator(".prompt pre").all_text_contents() == ["question 0 <<A>>", " elephant", " ant"]
        assert report.rows("questions") == [["A", "-9.00", "9.000"], ["B", "-4.00", "4.000"]]
        assert question.locator("mark").all_inner_texts() == ["B"]
        assert report.page.locator("#reply-lengths svg").count() == 0


def test_a_judged_conversation_shows_each_turn(bench, serve, browser, data):
    def judge(asked):
        return "no rating" if "Hawaii" in asked.prompt else f"[[{10 if 'professional email' in asked.prompt else 4}]]"

    model = serve(lambda asked: Say(f"reply to {len(asked.body['messages'])}", reasoning="hm"))
    words = ["--models", "vllm_api_general_chat", "--datasets", "mt_bench", "--data-dir", data, "--num-prompts", 3]
    run = bench(*words, "--url", model.url, "--judge-url", serve(judge).url, status=1)
    with opened(browser, run.summary_file(".html")) as report:
        assert [report.filter(outcome=outcome) for outcome in ("correct", "partial", "failed")] == [[1], [2], [0]]
        assert "Hawaii" in report.text(".excerpt")
        question = report.open_question()
        assert question.locator(".reply pre").all_inner_texts() == ["reply to 1", "reply to 3"]
        assert question.locator(".prompt .label").all_text_contents() == ["Turn 1", "Turn 2"]
        assert "Grading failed: Unreadable verdict" in question.inner_text() and "gold" not in question.inner_text()
        assert report.filter(search="finish_reason") == []


def test_viz_draws_what_is_left_of_a_run(bench, serve, browser):
    folder = bench(quiz(bench, serve(), 3), "--model-name", "a", "b", "c").folder
    shutil.rmtree(folder / "predictions/a")
    (folder / "grades/b/quiz.jsonl").unlink()
    answers = folder / "predictions/c/quiz.jsonl"
    answers.write_bytes(b"</script>\n\xff" + answers.read_bytes())
    with opened(browser, bench("--mode", "viz", "--reuse").summary_file(".html")) as report:
        assert [row[3] for row in report.rows("scores")] == ["100.00"] * 3
        assert "does not hold the reply" in report.open_question().inner_text()


def test_a_folder_that_aisbench_wrote(bench, serve, browser):
    line = dict(data_abbr="quiz", success=True, uuid="", origin_prompt="?", prediction="😀 D?</think>Answer: A")
    lines = "".join(json.dumps(line | {"id": id}) + "\n" for id in range(2))
    bench.write("outputs/default/20250101_000000/predictions/m/quiz.jsonl", lines)
    assert "--models and --datasets" in bench("--compare", *["outputs/default"] * 2, status=2).stderr
    with opened(browser, bench(quiz(bench, serve(), 2), "--mode", "eval", "--reuse").summary_file(".html")) as report:
        question = report.open_question()
        assert question.locator(".reply pre").all_inner_texts() == ["Answer: A"]
        assert question.locator("mark").inner_text() == "A" and question.locator(".reasoning").count() == 1


def test_figures_round_as_on_the_console(report):
    values = [18.465, 3.125, 0.375, 2.675, -1.005, 1e-9, 0]
    assert report.page.evaluate("values => values.map(v => fixed(v))", values) == [f"{v:.2f}" for v in values]


RECIPE = """
recipe = dict(
    source="a paper",
    published={name: {"quiz": {"accuracy": 100.0}} for name in ("big", "middle", "small")},
    ranked_on="quiz",
    expected_ranking=["big", "middle", "small"],
)
"""


def test_a_recipe_gets_its_verdict_and_ranking(bench, serve, browser):
    misses = {"org/big": 2, "middle": 0, "small": 20}
    server = serve(lambda asked: "no idea" if asked.row < misses[asked.body["model"]] else right(asked))
    run = bench(quiz(bench, server, 40, RECIPE), "--model-name", *misses)
    ranking = run.summary["ranking"]
    assert [(entry["known_as"], entry["score"]) for entry in ranking["measured"]] == [
        ("middle", 100),
        ("big", 95),
        ("small", 50),
    ]
    assert ranking["agreement"] == "not as expected, but only by gaps that these questions cannot tell apart"
    assert "Measured: middle (100.00) > org/big (95.00) > small (50.00)" in run.stdout
    assert "Expected: big > middle > small" in run.stdout
    assert "40 questions cannot tell middle from org/big" in run.stdout and "can tell small from middle" in run.stdout
    with opened(browser, run.summary_file(".html")) as report:
        assert report.rows("ranking")[0] == ["1", "middle", "100.00", "big"]
        assert "can tell apart 2 of the 3 pairs" in report.text("#ranking")
        assert report.rows("verdict")[2][-1].startswith("lower")


def test_the_page_of_a_comparison(bench, serve, browser):
    wrong = {"full": [3], "quantised": range(10, 22)}
    server = serve(lambda asked: "no idea" if asked.row in wrong[asked.body["model"]] else right(asked))
    runs = [bench(quiz(bench, server, 30), "--model-name", name).folder for name in wrong]
    bench("--compare", *runs, status=1)
    with opened(browser, next(bench.folder.glob("outputs/compare/*.html"))) as report:
        assert report.text("h1") == "A: full against B: quantised" and "FAIL" in report.text("header")
        assert report.rows("settings-that-differ")[0] == ["model", "full", "quantised", "quiz"]
        assert report.listed() == list(range(10, 22))
        assert report.open_question().locator(".reply pre").all_inner_texts() == ["Answer: C", "no idea"]
        report.page.click("text=↑1")
        assert report.listed() == [3]
