"""What the report draws for images, long prompts, episodes, labels, needles and gates."""

import io
import json
import random

from aiohttp import web
from PIL import Image
from support.browser import opened
from support.pictures import data_url, picture
from support.quiz import quiz
from support.server import error, right
from support.tool_replies import calling

PHONE = {"width": 390, "height": 844}
EPISODE = """
from ais_bench.benchmark.records import Message, Transcript

class Agent(GenInferencer):
    async def answer(self, send, question, repeat):
        first = await send(question.request(repeat))
        steps = [first.message, Message("tool", "<b>sunny</b>", tool_call_id="c1")]
        last = await send(question.request(repeat, [*question.prompt, *steps]))
        return Transcript([first, last], [*steps, last.message], {"booked": True})

infer_cfg["inferencer"] = dict(type=Agent)
"""


def own_rows(bench, server, rows, *words):
    bench.write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    return bench("--url", server.url, "--custom-dataset-path", "rows.jsonl", *words).summary_file(".html")


def test_images_are_shown_once_each_and_a_long_prompt_by_its_ends(bench, serve, browser):
    Image.frombytes("L", (1800, 600), random.Random(0).randbytes(1800 * 600)).save(large := io.BytesIO(), "PNG")
    images = [data_url(picture(1)), data_url(large.getvalue()), "http://127.0.0.1:9/cat.png", data_url(picture(1))]
    rows = [{"question": f"What is {n}?", "image": image, "answer": "cat"} for n, image in enumerate(images)]
    rows.append({"question": f"First words. {'filler ' * 9000} Last words?", "answer": "cat"})
    page = own_rows(bench, serve(), rows)
    assert page.read_text("utf-8").count('"data:image/') == 2 and page.stat().st_size < 400_000
    with opened(browser, page, viewport=PHONE) as report:
        for place, width in ((0, 8), (1, 900), (3, 8)):
            image = report.open_question(place).locator("img[src]")
            assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") == width
        assert "An image at http://127.0.0.1:9/cat.png" in report.open_question(2).inner_text()
        text = report.open_question(4).locator(".prompt").inner_text()
        assert all(words in text for words in ("First words.", "characters left out", "Last words?", "blobs/"))
        assert report.fits()


def test_an_episode_shows_each_step(bench, serve, browser):
    def reply(asked):
        call = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
        choice = {"message": {"tool_calls": [call]}, "finish_reason": "tool_calls"}
        return "**Go.** Answer: A" if "sunny" in asked.prompt else web.json_response({"choices": [choice]})

    with opened(browser, bench(quiz(bench, serve(reply), 2, EPISODE)).summary_file(".html")) as report:
        assert report.filter(search="oslo") == [0, 1]
        question = report.open_question()
        assert question.locator(".step > .label").all_text_contents() == ["Step 1", "Result of weather", "Step 2"]
        assert question.locator(".step pre").all_inner_texts() == ['{"city": "Oslo"}', "<b>sunny</b>"]
        assert question.locator(".step strong").all_inner_texts() == ["Go."]
        question.get_by_text("The final state").click()
        question.get_by_text('"booked": true').wait_for()


def test_a_question_shows_the_tools_that_were_offered(bench, serve, browser):
    tool = {"name": "weather", "description": "<b>Rain?</b>", "parameters": {"type": "object", "properties": {}}}
    rows = [{"question": "Will it rain?", "tools": [tool], "tool_calls": [{"name": "weather", "arguments": {}}]}]
    with opened(browser, own_rows(bench, serve(lambda asked: calling(("weather", {}))), rows)) as report:
        report.open_question().get_by_text("1 tool offered").click()
        assert report.text(".offered .call").splitlines()[0] == "weather <b>Rain?</b>"
        assert json.loads(report.text(".offered pre")) == tool["parameters"]


def test_search_reads_the_history_of_a_row_but_nothing_that_rows_share(bench, serve, browser):
    def row(pet, answer):
        said = {"system": "Be brief.", "user": f"My pet is {pet}.", "assistant": "How nice."}
        history = [{"role": role, "content": text} for role, text in said.items()]
        return {"messages": [*history, {"role": "user", "content": "Its name?"}], "answer": answer}

    page = own_rows(bench, serve(lambda asked: "Rex"), [row("Tom", "Rex"), row("Kit", "Max")], "--repeats", 2)
    with opened(browser, page) as report:
        assert report.filter(search="kit") == [1] and report.filter(search="my pet") == [0, 1]
        assert report.filter(search="my pet", outcome="correct") == [0]
        assert report.filter(search="be brief") == report.filter(search="how nice") == []


def test_labels_get_a_confusion_matrix(bench, serve, browser):
    pairs = [("billing", "billing"), ("billing", "spam"), ("spam", "spam"), ("spam", "spam"), ("spam", "hm")]
    rows = [{"question": f"question {n}", "answer": gold} for n, (gold, _) in enumerate(pairs)]
    page = own_rows(bench, serve(lambda asked: pairs[asked.row][1]), rows, "--custom-dataset-data-type", "label")
    with opened(browser, page, viewport=PHONE) as report:
        assert report.page.locator("#confusion thead th").all_inner_texts()[1:] == ["billing", "spam", "(none)"]
        assert report.rows("confusion") == [["billing", "1", "1", "·"], ["spam", "·", "2", "1"]] and report.fits()


def test_recall_is_a_map_of_length_by_depth(bench, serve, browser):
    cells = """
    for row, cell in zip(rows, ["900@0", "900@50", "10000@0", "10000@50"]):
        row["cell"] = cell
    eval_cfg["group_by"] = "cell"
    """
    special = {1: "no idea", 3: error(400, "maximum context length is 8 tokens", "context_length_exceeded")}
    run = bench(quiz(bench, serve(lambda asked: special.get(asked.row, right(asked))), 4, cells))
    with opened(browser, run.summary_file(".html")) as report:
        assert report.rows("recall") == [["0%", "100", "100"], ["50%", "0", "rejected"]]
        report.page.click("#recall >> button >> text=rejected")
        assert report.listed() == [3] and not report.page.locator("#subjects").count()


def test_a_gate_shows_its_decision_and_what_accuracy_hides(bench, serve, browser):
    def reply(asked):
        return "no idea" if asked.body["model"] == "int4" and asked.row < 4 else right(asked)

    config = quiz(bench, serve(reply), 40)
    bench(config, "--model-name", "full", "--tag", "build=full")
    run = bench(config, "--model-name", "int4", "--against", "build=full", "--margin", 8, status=3)
    with opened(browser, run.summary_file(".html")) as report:
        assert report.text("header .notice.warn").startswith("INCONCLUSIVE")
        compared = run.folder / "summary" / report.page.get_attribute("header a", "href")
    with opened(browser, compared, viewport=PHONE) as report:
        assert report.text("header .notice.warn").startswith("INCONCLUSIVE") and report.fits()
        assert report.rows("differences")[-1][:4] == ["quiz", "10.0%", "0.0% → 0.0%", "0.0% → 10.0%"]
    bench("--compare", run.folder, run.folder)
    with opened(browser, next(bench.folder.glob("outputs/compare/*.html"))) as report:
        assert "PASS" not in report.text("main") and not report.page.locator("header .good").count()
