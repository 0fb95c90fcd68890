"""Reading and sharing the pages, at the width of a desk and of a phone."""

import gzip
import json
import random
import re
from html.parser import HTMLParser

import pytest
from support.browser import opened
from support.command import Bench
from support.firefox import in_firefox
from support.loads import perf, streaming
from support.quiz import quiz
from support.server import Say, Server, error, right

from ais_bench.benchmark.summarizers.report.markup import render

LLAMAS = [f"meta-llama/Meta-Llama-3.1-{size}-Instruct" for size in ("70B", "8B")]
SUBJECTS = """
datasets = [dict(dataset, abbr=f"exam_{name}") for name in ("law", "art", "history")]
for each in datasets:
    template = dict(type=PromptTemplate, template="In " + each["abbr"] + ", {question}")
    each["infer_cfg"] = dict(infer_cfg, prompt_template=template)
summarizer = dict(summary_groups=[dict(name="exam", subsets=[each["abbr"] for each in datasets])])
recipe = dict(source="a paper", published={"Llama-3.1-8B": {"exam_law": {"accuracy": 100.0}}})
"""


@pytest.fixture(params=[1280, 390], ids=["desk", "phone"])
def view(browser, request):
    """`view(page)` opens it at each width."""
    viewport = {"width": request.param, "height": 844}
    return lambda path, **settings: opened(browser, path, viewport=viewport, **settings)


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """`ran(name, reply, command)` is what `command(bench, server)` returns. It runs once for both widths."""
    done = {}

    def run(name, reply, command):
        if name not in done:
            server = Server(reply)
            try:
                done[name] = command(Bench(tmp_path_factory.mktemp(name)), server)
            finally:
                server.stop()
        return done[name]

    return run


def page_of(name, reply, ran, size, then="", *words, status=0):
    return ran(
        name, reply, lambda bench, server: bench(quiz(bench, server, size, then), *words, status=status)
    ).summary_file(".html")


@pytest.fixture
def exam(ran):
    """The small Llama misses the first 12 questions of each subject."""

    def reply(asked):
        return "Answer: " + ("BCDA"[asked.row % 4] if "8B" in asked.body["model"] and asked.row < 12 else asked.gold)

    return page_of("exam", reply, ran, 30, SUBJECTS, "--model-name", *LLAMAS)


def test_long_reasoning_is_typeset_whole_and_a_reply_opens_at_its_answer(view, ran, data):
    (recorded,) = data.glob("aime2025/recorded/*.gz")
    texts = [convo[1]["content"] for convo in json.loads(gzip.decompress(recorded.read_bytes()))["convos"]]
    thought = "\n\n".join(texts)[:27_000] + "\n\nThe last thought."

    def reply(asked):
        return (
            Say("", "length", thought) if asked.attempt < 3 else Say("\n\n".join([*texts[:3], r"So \(\boxed{204}\)."]))
        )

    words = ["--models", "vllm_api_general_chat", "--datasets", "aime2024", "--data-dir", data, "--repeats", 8]
    run = ran("aime", reply, lambda bench, server: bench(*words, "--num-prompts", 3, "--url", server.url))
    with view(run.summary_file(".html")) as report:
        report.page.click("#lost-points button[title*=truncated]")
        assert report.listed() == [0, 1, 2]
        question = report.open_question()
        assert question.locator(".prompt math").count() > 2
        question.locator(".reasoning > summary").click()
        text = question.locator(".reasoning .typeset")
        assert text.bounding_box()["width"] > 0.85 * question.bounding_box()["width"]
        assert text.evaluate("box => box.scrollHeight <= box.clientHeight + 1 && box.clientHeight > 5000")
        assert text.locator("math").count() > 300 and text.locator("strong").count()
        assert "\\frac" not in text.inner_text() and text.inner_text().strip().endswith("The last thought.")
        question.locator(".reasoning >> text=Raw text").click()
        assert question.locator(".reasoning pre").text_content() == thought
        assert report.filter(outcome="correct") == [0]
        answer = report.open_question().locator(".output .typeset")
        assert answer.locator("mark").text_content() == "204" and report.in_sight(answer.locator("mark"), answer)
        assert answer.evaluate("box => box.scrollTop") > 500 and report.fits()


@pytest.mark.parametrize(
    "retriever", ["FixKRetriever, fix_id_list=[0, 1, 2]", "RandomRetriever, ice_num=3"], ids=["fixed", "random"]
)
def test_a_few_shot_text_shows_its_question_and_examples_are_not_searched(view, ran, retriever):
    shots = f"""
    examples = [dict(question=f"example {{n}} of zebras?", answer="A") for n in range(9)]
    Quiz.load = staticmethod(lambda: dict(train=examples, test=rows))
    template = dict(type=PromptTemplate, template="</E>Question: {{question}}\\nAnswer: {{answer}}", ice_token="</E>")
    infer_cfg.update(ice_template=template, prompt_template=template, retriever=dict(type={retriever}))
    """
    with view(page_of(retriever[:4], right, ran, 5, shots)) as report:
        question = report.open_question(3)
        assert "Question: question 3" in question.inner_text() and "zebras" not in question.inner_text()
        question.locator(".examples > summary").click()
        assert question.locator(".examples pre").inner_text().count("zebras") == 3
        assert report.filter(search="zebras") == [] and report.filter(search="question 3") == [3]


def test_a_flipped_question_opens_a_right_reply_beside_a_wrong_one(view, ran):
    def reply(asked):
        misses = (0, 1) if asked.body["model"] == "full" else range(10, 16)
        return "Answer: D" if asked.row == 2 and asked.attempt in misses else right(asked)

    def compare(bench, server):
        runs = [bench(quiz(bench, server, 4), "--model-name", name, "--repeats", 8).folder for name in ("full", "int4")]
        bench("--compare", *runs)
        return next(bench.folder.glob("outputs/compare/*.html"))

    with view(ran("flip", reply, compare)) as report:
        assert report.listed() == [2]
        replies = report.open_question().locator(".reply[open]")
        assert replies.locator("pre").all_inner_texts() == ["Answer: C", "Answer: D"]
        assert replies.locator(".model").all_inner_texts() == ["A: full", "B: int4"]
        assert "Neither" in report.text(".headline") and report.fits()


def test_long_names_leave_the_verdict_and_the_filter_readable(view, exam):
    with view(exam) as report:
        assert report.text(".headline").startswith(f"{LLAMAS[0]} is better than {LLAMAS[1]} (100.00 against 60.00")
        verdict = report.page.locator("#pairs .verdict").first
        assert verdict.inner_text() == "B is worse" and report.in_sight(
            verdict, report.page.locator("#pairs .scroll").first
        )
        for width in (720, 910, 1130):
            report.page.set_viewport_size({"width": width, "height": 844})
            assert report.in_sight(verdict, report.page.locator("#pairs .scroll").first)
        assert report.page.locator("#filter-model option").all_inner_texts() == ["all", "…70B-Instruct", "…8B-Instruct"]


def test_a_recipe_names_the_likely_cause_as_the_console_does(view, exam):
    with view(exam) as report:
        assert "Likely cause: the run shows none; check the weights" in report.text("#verdict")


def test_unfinished_subjects_failed_samples_and_many_models(view, ran):
    def reply(asked):
        if asked.body["model"] == "m0" and "exam_art" in asked.prompt and asked.row >= 5:
            return error(400, f"refused number {asked.row}") if asked.row % 4 else right(asked)
        return "no idea" if "exam_law" in asked.prompt and asked.row < 9 else right(asked)

    names = [f"m{n}" for n in range(8)]
    with view(page_of("outage", reply, ran, 40, SUBJECTS, "--retry", 1, "--model-name", *names, status=1)) as report:
        unfinished, ranked = report.page.locator(".heat-map").all()
        assert ranked.locator(".subject").all_inner_texts() == ["history", "law"]
        assert [text.strip() for text in ranked.locator(".heading").all_inner_texts()] == ["subject", *names]
        assert unfinished.locator(".heat").all_inner_texts() == ["unfinished", *["100.0"] * 7]
        colours = ranked.locator(".swatch").evaluate_all("all => all.map(one => getComputedStyle(one).backgroundColor)")
        assert len(set(colours)) == 8 and report.fits()
        report.filter(model="m0", outcome="failed")
        report.page.click("text=Next")
        assert report.listed()[-1] == 39
        text = report.open_question(-1).inner_text()
        assert "In exam_art, question 39" in text and "refused number 39" in text


def test_load_pages_name_the_model_the_runs_and_the_slo(view, ran):
    def loads(bench, server):
        sweep = ["--sweep-rate", 20, 40, "--num-prompts", 8, "--slo", "ttft:p99<5ms"]
        runs = [perf(bench, server, "--input-len", 8, *sweep, status=1).summary_file(".html") for _ in "AB"]
        bench("--compare", *(page.parents[1] for page in runs), status=None)
        return *runs, next(bench.folder.glob("outputs/compare/*.html"))

    first, second, comparison = ran("loads", streaming(first=0.02), loads)
    with view(first) as report:
        assert (
            "served-model" in report.text("h1")
            and "SLO" in report.page.locator("header .notice.bad").first.inner_text()
        )
        assert "The SLO is missed: ttft:p99<5ms" in report.text("#load .notice.bad")
        assert report.page.locator("#sweep line.limit").count() + report.page.locator("#sweep text.limit").count()
        assert "SLO ttft:p99<5ms" in report.page.text_content("#latency svg:has(.limit)")
        measured = [row["common"]["Concurrency"] for row in json.loads(first.with_suffix(".json").read_text())["rows"]]
        assert [row[0] for row in report.rows("sweep")] == [f"{value:.1f}" for value in measured]
        report.page.select_option("select", index=1)
        report.page.reload()
        assert report.page.input_value("select") == "1" and report.fits()
    with view(comparison) as report:
        for letter, page in zip("AB", (first, second), strict=True):
            assert f"{letter} is {page.parents[1]}: served-model at " in report.text("header")


def test_the_address_holds_the_view_and_back_undoes_it(view, exam):
    with view(exam) as report:
        report.filter(subject="art", outcome="wrong")
        report.open_question(7)
        with view(exam, fragment=report.page.url.partition("#")[2]) as colleague:
            assert colleague.listed() == list(range(12)) and colleague.page.input_value("#filter-subject") == "exam_art"
            question = colleague.page.locator(".question[open]")
            assert "In exam_art, question 7" in question.locator(".prompt").inner_text()
            assert 0 <= question.bounding_box()["y"] < 844
        report.page.click("nav >> text=Scores")
        assert "open=exam_art" in report.page.url
        for _ in range(3):
            report.page.go_back()
        assert len(report.listed()) == 20 and report.page.input_value("#filter-outcome") == ""
        report.page.go_forward()
        assert len(report.listed()) == 12 and not report.page.locator(".question[open]").count()
        assert report.filter(subject="all", outcome="all", search="law #2") == [2]
        assert report.filter(search="Exam law #3") == [3] and report.filter(search="#29") == [29] * 3
    with view(exam, fragment="samples?subject=gone&page=99&open=x:1&model=7") as report:
        assert report.listed() == list(range(20, 30))


def test_every_figure_is_in_sight(view, exam):
    with view(exam) as report:
        for section, figure in {
            "scores": "60.00",
            "pairs": "-40.00",
            "verdict": "60.00",
            "lost-points": "40.00",
        }.items():
            shown = report.page.locator(f"#{section}").get_by_text(figure, exact=True).first
            assert report.in_sight(shown, report.page.locator(f"#{section} .scroll").first), section
        assert report.page.locator(".excerpt").first.bounding_box()["width"] > 300 and report.fits()
    with view(exam, java_script_enabled=False) as report:
        assert re.search(r"is better than.*exam, accuracy\s+\S+70B\S+\s+100.00", report.text("main"), re.DOTALL)
        assert report.fits()


MAIN_PATH = """
const found = async (selector) => {
  while (!document.querySelector(selector)) await new Promise((done) => setTimeout(done, 20));
  return document.querySelector(selector);
};
const listed = async () => (await found("#questions[aria-busy=false]")).querySelectorAll(".where").length;
await found("body[data-ready]");
const all = await listed();
(await found("#lost-points button")).click();
const wrong = await listed();
(await found(".question > summary")).click();
const fraction = (await found(".reply mfrac")).getBoundingClientRect();
const isStacked = fraction.height > fraction.width;
const seen = { all, wrong, isStacked, mark: (await found("mark")).textContent, address: location.hash };
await new Promise((done) => (addEventListener("popstate", done), history.go(-2)));
return { ...seen, back: await listed(), score: (await found(".tile strong")).textContent };
"""


def test_the_main_path_in_firefox(ran):
    page = page_of("firefox", lambda asked: r"**So** $\frac{1}{2}$. Answer: A", ran, 4)
    address = "#samples?model=0&subject=quiz&outcome=wrong&open=quiz%3A1"
    expected = dict(score="25.00", all=4, wrong=3, mark="A", isStacked=True, address=address, back=4)
    assert in_firefox(page, MAIN_PATH) == expected


HOSTILE = [
    "**a** [link](http://127.0.0.1:9/a) ![image](x.png) <http://127.0.0.1:9/b> [r]\n\n[r]: javascript:alert(1)",
    "**a** <img src=x.png onerror=alert(1)> <script>alert(1)</script> <style>*{display:none}</style> &#xE000;0&#xE000;",
    r"$\href{javascript:alert(1)}{x}$ $\text{<img src=x.png>}$ $\includegraphics{x.png}$ $\color{url(x.png)}a$ $b$",
    r"$\def\a{\a\a}\a$ $\newcommand{\b}[1]{\b{#1#1}}\b{x}$ $\hspace{-99999em}x\hspace{99999em}$",
    '~~~ $x$"><img src=x.png>\n$y$\n~~~\n\n**a**',
    "$" + r"\frac{1}{" * 250 + "x" + "}" * 250 + "$ **a**",
    ">" * 50_000 + " **a**",
    "|a" * 700 + "|\n" + "|-" * 700 + "|\n" + "|x\n" * 700,
    *(piece * 30_000 + " **a**" for piece in (r"\[", r"\\[", r"\(", "$ ", r"\boxed{", r"\begin{align}", "*a ", "`")),
]


def test_hostile_markdown_and_latex_stay_inert(browser, ran):
    def reply(asked):
        return Say(f"{HOSTILE[asked.row]}\n\nAnswer: A" if asked.row < 6 else "Answer: A", reasoning=HOSTILE[asked.row])

    with opened(browser, page_of("hostile", reply, ran, len(HOSTILE))) as report:
        report.page.on("dialog", lambda dialog: pytest.fail("a script ran"))
        report.unfold()
        assert (
            report.page.locator("#questions :is(a, img, script, style, iframe, [href], [src], [onerror])").count() == 0
        )
        shown = report.page.locator(".output .typeset").all_text_contents()
        assert "[link](http://127.0.0.1:9/a) ![image](x.png)" in shown[0] and "<script>alert(1)</script>" in shown[1]
        assert r"\def\a{\a\a}\a" in shown[3] and report.fits()


def test_any_mix_of_markup_gives_only_known_tags_and_loses_no_word():
    pieces = [
        *"$*`_|<>[]()&#\\{}^~ ",
        "$$",
        "**",
        "\n",
        "\n\n",
        r"\(",
        r"\)",
        r"\[",
        r"\]",
        "<img ",
        "![",
        "](x)",
        "\ue000",
    ]
    allowed = re.compile(r"p|br|hr|em|strong|code|pre|blockquote|[uo]l|li|h\d|t(able|head|body|[rhd])|m[a-z]+")
    parser, generator = HTMLParser(), random.Random(0)
    parser.handle_starttag = lambda tag, attributes: allowed.fullmatch(tag) or pytest.fail(f"{tag} from {text!r}")
    for _ in range(3000):
        text = "first " + "".join(generator.choices(pieces, k=14)) + "\nlast"
        start = generator.randrange(len(text))
        if markup := render(text, generator.choice([None, (start, start + 2)])):
            parser.feed(markup)
            assert not re.search("[\ue000-\ue006]", markup), text
            assert "last" in re.sub(r"</?mark>", "", markup), text


@pytest.mark.parametrize(
    ("text", "shown"),
    [("**It costs** $5 or $6.", "$5 or $6."), ("**So** 2*3*4", "2*3*4"), ("`a $x$ b`", "<code>a $x$ b</code>")],
)
def test_prices_products_and_code_are_not_markup(text, shown):
    assert shown in render(text)
