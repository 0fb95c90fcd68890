"""Tags, the history of a work folder, the reader and JUnit."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from support.browser import opened
from support.command import ROOT, Bench
from support.loads import perf, streaming
from support.quiz import quiz
from support.server import Say, Server, error, right

from ais_bench.benchmark import run
from ais_bench.benchmark.errors import ConfigError
from ais_bench.benchmark.runs import list_runs, open_run


def by_name(asked):
    misses = {"big": 2, "small": 20}.get(asked.body["model"], 0)
    return Say("no idea" if asked.row < misses else right(asked), reasoning="hm")


def cases(path):
    """Each test case's outcome and text, by its name."""
    suite = ElementTree.parse(path).find("testsuite")
    found = {case.get("name"): (case[0].get("type") or case[0].tag, case[0].text) for case in suite}
    assert int(suite.get("failures")) == len(suite.findall("*/failure")) and int(suite.get("tests")) == len(suite)
    return found


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """Three runs of one series, three that differ from it, a gate and a load test."""
    bench, server, streams = Bench(tmp_path_factory.mktemp("week")), Server(by_name), Server(streaming())
    config = quiz(bench, server, 40)
    for name, build in (("big", 1), ("small", 2), ("big", 3)):
        bench(config, "--model-name", name, "--tag", f"build={build}", "team=<b>", "--junit", f"{build}.xml")
    for change in (
        "reader_cfg['test_range'] = '[:20]'",
        "reader_cfg['test_range'] = '[20:]'",
        "infer_cfg['prompt_template']['template'] = 'So: {question}'",
    ):
        bench(quiz(bench, server, 40, change, "other.py"), "--model-name", "big", "-w", "outputs/other")
    bench("--compare", "build=1", "build=2", "--margin", 1, "--junit", "gate.xml", status=1)
    perf(
        bench,
        streams,
        "--num-prompts",
        4,
        "--input-len",
        8,
        "--slo",
        "ttft<0.001ms",
        "--tag",
        "build=4",
        "--junit",
        "ci/load.xml",
        status=1,
    )
    server.stop()
    streams.stop()
    return bench


def test_the_history_lists_every_kind_of_run(week):
    lines = week("--history").stdout.splitlines()
    assert re.search(
        r"\d{4}-\d\d-\d\d \d\d:\d\d .* accuracy +\| small +\| build=2 team=<b> +\| complete +\| quiz 50.00",
        "\n".join(lines),
    )
    runs = json.loads((week.folder / "outputs/history.json").read_text())["runs"]
    (gate,), (load,) = ([each for each in runs if each["kind"] == kind] for kind in ("gate", "load"))
    assert (gate["status"], gate["tags"]["build"], gate["headline"]) == ("fail", "2", "B - A: quiz -45.00")
    assert (load["models"], load["status"]) == (["served-model"], "fail") and "Output Token Throughput" in load[
        "headline"
    ]
    assert len(runs) == 8 and [each["started"] for each in runs] == sorted(
        (each["started"] for each in runs), reverse=True
    )
    kinds = [each.kind for each in run(history=week.folder / "outputs/default", tag={"build": 2}).runs]
    assert sorted(kinds) == ["accuracy", "gate"]
    assert "no run with the tag build=9" in week("--history", "--tag", "build=9", status=2).stderr


def test_the_page_never_joins_different_versions_or_questions(week, browser):
    week("--history")
    for width in (1280, 390):
        with opened(browser, week.folder / "outputs/history.html", viewport={"width": width, "height": 844}) as report:
            boards = report.page.locator(".board", has_text="quiz, accuracy")
            assert sorted(board.locator("tbody tr").count() for board in boards.all()) == [1, 1, 1, 3]
            assert ["3", "small\nbuild=2 team=<b>", "50.00", "35.20 to 64.80"] in [
                row[:4] for row in report.rows("leaderboard")
            ]
            points = report.page.locator("#trends circle title").all_text_contents()
            assert [point.partition(",")[0] for point in points] == ["big: 95.00", "big: 95.00", "small: 50.00"]
            report.page.fill("#filter-search", "build=3")
            assert len(report.rows("runs")) == 1 and "search=build%3D3" in report.page.url and report.fits()
            assert (week.folder / "outputs" / report.page.get_attribute("#runs a", "href")).is_file()


def test_the_reader_gives_records_and_tables(week):
    found = open_run("build=2", week.folder / "outputs")
    assert (found.kind, found.models, found.complete, found.tags["team"]) == ("accuracy", ["small"], True, "<b>")
    (score,) = found.scores(leading=True)
    assert (score.dataset, score.value, score.ci95_low, score.questions) == ("quiz", 50, 35.2, 40)
    last = list(found.samples(dataset="quiz"))[-1]
    assert (last.id, last.outcome, last.answer, last.reply, last.reasoning) == (39, "correct", "D", "Answer: D", "hm")
    assert found.samples_table().groupby("outcome").size().to_dict() == {"correct": 20, "unparsed": 20}
    assert found.scores_table()["value"].tolist() == [50] and len(list_runs(week.folder / "outputs")) == 7
    with pytest.raises(ConfigError, match="It has: m on quiz"):
        found.samples(dataset="quizz")
    with pytest.raises(ConfigError, match="Did you mean"):
        open_run("biuld=2", week.folder / "outputs")


def test_released_folders_are_read_and_a_damaged_one_hides_no_other(bench):
    shutil.copytree(ROOT / "tests/pins/format1", bench.folder / "old")
    runs = {each.folder.parent.name: each for each in list_runs(bench.folder / "old")}
    assert (runs["load"].kind, runs["conversation"].complete, runs["plain"].complete) == ("load", False, True)
    assert all(sample.reply for sample in runs["judged"].samples())
    assert [sample.prompt for sample in runs["conversation"].samples() if sample.outcome == "failed"] == [None]
    (runs["plain"].folder / "run.json").write_text("{")
    listed = bench("--history", "old")
    assert "Left out of the history" in listed.stderr and "repeated/" in listed.stdout and "plain/" not in listed.stdout


def test_tags_are_checked_added_later_and_name_a_reference(bench, serve):
    config = quiz(bench, server := serve(), 4)
    assert "config file before" in bench("--tag", "a=1", config, status=2).stderr
    assert "two values" in bench(config, "--tag", "a=1", "a=2", status=2).stderr and not server.asked
    bench(config, "--tag", "a=1", "b=x=y")
    bench("--reuse")
    folder = bench("--mode", "viz", "--reuse", "--tag", "a=2", "c=发布 版").folder
    assert open_run(folder).tags == {"a": "2", "b": "x=y", "c": "发布 版"} and open_run(folder).complete


def test_junit_of_a_run_a_gate_and_a_load_test(week):
    assert cases(week.folder / "2.xml") == {"quiz": ("system-out", "accuracy 50.00 (35.20 to 64.80) on 40 questions")}
    gate = cases(week.folder / "gate.xml")
    assert gate["decision"][0] == gate["quiz"][0] == "fail" and "95.00 to 50.00: -45.00" in gate["quiz"][1]
    load = cases(week.folder / "ci/load.xml")
    assert [outcome for outcome, _ in load.values()] == ["system-out", "fail", "system-out"]
    assert "misses the SLO" in load["synthetic: ttft<0.001ms"][1]


def test_junit_never_keeps_an_earlier_pass_or_replaces_another_file(bench, serve):
    server = serve(lambda asked: error(400, "bad \x01 <body>") if asked.row == 1 else right(asked))
    config, junit = quiz(bench, server, 4), bench.folder / "junit.xml"
    bench(config, "--retry", 1, "--junit", junit, status=1)
    assert cases(junit)["quiz"] == ("error", "No final score: 1 of 4 samples failed or were not asked.")
    bench(config, "--subsets", "none", "--junit", junit, status=2)
    assert list(cases(junit)) == ["command"] and cases(junit)["command"][0] == "error"
    assert "no XML file" in bench("--junit", config, status=2).stderr
    assert "cannot write" in bench(config, "--junit", f"{config}/junit.xml", status=2).stderr
    assert "models, datasets" in (bench.folder / config).read_text()


def test_a_check_and_an_inconclusive_gate_are_no_pass_in_junit_or_the_history(bench, serve):
    server, junit = serve(lambda asked: Say("Paris.<|im_end|>")), bench.folder / "junit.xml"
    words = ["--mode", "check", "--url", server.url, "--checks", "stopping", "--tag", "build=1"]
    bench(*words, "--junit", junit, status=1)
    assert list(cases(junit)) == ["stopping"] and cases(junit)["stopping"][0] == "fail"
    bench(quiz(bench, serve(), 4), "--min-score", 90, "--sample", 2, "--junit", junit, status=3)
    assert cases(junit)["decision"][0] == "inconclusive"
    found = [(each.kind, each.status, each.models) for each in run(history=bench.folder / "outputs").runs]
    assert sorted(found) == [("check", "fail", ["served-model"]), ("gate", "inconclusive", ["served-model"])]


def test_the_documented_reader_runs(week, monkeypatch, capsys):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/history.md").read_text("utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(week.folder)
    exec(example.replace("build=int4", "build=2"))
    assert capsys.readouterr().out.startswith("small quiz 50.0 35.2 64.8")


def test_another_judge_or_sample_makes_another_series(bench, serve):
    bench.write("rows.jsonl", "".join(json.dumps({"question": f"Why {n}?", "answer": "So."}) + "\n" for n in range(9)))
    words = ["--url", serve().url, "--custom-dataset-path", "rows.jsonl", "--sample", 3]
    series = []
    for judge, seed in (("strict", 1), ("strict", 1), ("mild", 1), ("strict", 2)):
        folder = bench(*words, "--seed", seed, "--judge-url", serve(lambda asked: "A", model=judge).url).folder
        series += [score.series for score in open_run(folder).scores(leading=True)]
    assert series[0] == series[1] and len(set(series)) == 3


@pytest.mark.parametrize("sweep", [(), ("--sweep-concurrency", 1, 2)])
def test_an_slo_with_too_few_requests_is_inconclusive_everywhere(bench, serve, browser, sweep):
    words = ["--num-prompts", 4, "--input-len", 8, "--slo", "ttft:p99<100s", "--junit", "junit.xml", *sweep]
    load = perf(bench, serve(streaming()), *words, status=3)
    ((outcome, text),) = [case for case in cases(bench.folder / "junit.xml").values() if case[0] != "system-out"]
    assert outcome == "inconclusive" and "at least 100 requests" in text
    assert [each.status for each in run(history=bench.folder / "outputs").runs] == ["inconclusive"]
    with opened(browser, load.summary_file(".html")) as page:
        assert "The SLO is inconclusive: ttft:p99<100s" in page.text("#load") and "Goodput" in page.text("#load")


def test_a_tag_on_runs_of_several_kinds_names_the_one_that_fits(bench, serve):
    config, streams = quiz(bench, serve(), 4), serve(streaming())
    for build in ("build=1", "build=2"):
        bench(config, "--tag", build)
        perf(bench, streams, "--num-prompts", 2, "--input-len", 8, "--tag", build)
    assert "quiz" in bench("--compare", "build=1", "build=2").stdout
    assert "TTFT" in bench("--compare", "build=1", "build=2", "--mode", "perf").stdout
    bench(config, "--against", "build=1", "--sample", 2)
    assert "quiz 100.00 (a part)" in bench("--history").stdout


@pytest.mark.parametrize("words", ["--margn 1 --junit ci.xml", "--repeats x --junit=ci.xml", "--junit ci.xml --mode"])
def test_a_refused_command_leaves_no_earlier_pass(bench, words):
    file = bench.write("ci.xml", '<testsuites errors="0"/>')
    bench(*words.split(), status=2)
    assert 'errors="1"' in file.read_text()


def test_a_refused_call_leaves_no_earlier_pass(bench):
    file = bench.write("ci.xml", '<testsuites errors="0"/>')
    with pytest.raises(ConfigError, match="margn"):
        run(margn=1, junit=file)
    assert 'errors="1"' in file.read_text()


def test_a_run_that_only_asks_is_complete_once_it_has_every_answer(bench, serve):
    bench(quiz(bench, serve(), 2), "--mode", "infer")
    assert [each.status for each in run(history=bench.folder / "outputs").runs] == ["complete"]
