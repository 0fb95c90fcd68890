"""Figures, SLOs, comparisons and pages, from saved loads whose every time is known."""

import json
import random
import shutil
import struct
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from support.command import require
from support.loads import details, perf, row, table
from support.server import error, right

from ais_bench.benchmark.perf.compute.capacity_search import CapacitySearch
from ais_bench.benchmark.perf.compute.slo import parse_slo
from ais_bench.benchmark.perf.store import Detail, Load, LoadWriter
from ais_bench.benchmark.store.folder import RunFolder


def save(bench, requests, folder=None, **fields):
    """Each request is its start, the arrival of each chunk of two tokens, and perhaps a cause of failure."""
    folder = folder or RunFolder.create(bench.folder / "outputs" / "default")
    described = dict(model="m", dataset="d", name="d", concurrency=2, stopped=None, prompts=len(requests)) | fields
    load = Load(db_name=f"{described['name']}.db", calculator={"type": "DefaultPerfMetricCalculator"}, **described)
    with closing(LoadWriter(folder, load)) as writer:
        for id, (start, chunks, *cause) in enumerate(requests):
            detail = Detail(
                **dict(id=id, turn_id=0, success=not cause, cause=next(iter(cause), None), error_info="".join(cause)),
                **dict(input_tokens=10, output_tokens=2 * len(chunks), cached_tokens=None, reached_limit=None),
                **dict(start=start, ready=start, sent=start, first=chunks[0], end=chunks[-1], chunks=len(chunks)),
                **dict(data_abbr="d", input="", uuid="", prediction="", db_name=load.db_name, time_points={}),
            )
            writer.append([(detail, struct.pack(f"{len(chunks) + 2}d", start, *chunks, chunks[-1]))])
    return folder


def redraw(bench, *words, status=0):
    return bench("-m", "perf_viz", "--reuse", *words, status=status)


KNOWN = [(0, [0.1, 0.2, 0.4]), (0.05, [0.35, 0.65]), (0.4, [0.6, 2.0]), (0.65, [0.7], "transient")]


def test_every_metric_follows_its_definition(bench):
    save(bench, KNOWN)
    run = redraw(bench, status=1)
    samples = {
        "E2EL": [400, 600, 1600],
        "TTFT": [100, 300, 200],
        "TPOT": [300 / 5, 300 / 3, 1400 / 3],
        "ITL": [100, 200, 300, 1400],
        "OutputTokenThroughput": [6 / 0.4, 4 / 0.6, 4 / 1.6],
    }
    for name, values in samples.items():
        expected = [np.mean(values), *np.percentile(values, [0, 100, 50, 75, 90, 99])]
        assert [row(run)["metrics"][name][stat] for stat in row(run)["stats"]] == pytest.approx(expected, rel=1e-5)
    assert (table(run)["TPOT"]["Average"], table(run)["OutputTokenThroughput"]["Min"]) == ("208.9 ms", "2.5 token/s")
    common = json.loads((run.folder / "performances/m/d.json").read_text())
    assert {name: value["total"] for name, value in list(common.items())[:13]} == {
        "Benchmark Duration": "2000.0 ms",
        "Total Requests": 4,
        "Failed Requests": 1,
        "Success Requests": 3,
        "Concurrency": 1.3,
        "Max Concurrency": 2,
        "Request Throughput": "1.5 req/s",
        "Total Input Tokens": 30,
        "Prefill Token Throughput": "50.0 token/s",
        "Total Generated Tokens": 14,
        "Input Token Throughput": "15.0 token/s",
        "Output Token Throughput": "7.0 token/s",
        "Total Token Throughput": "22.0 token/s",
    }


def test_goodput_counts_the_requests_within_every_bound(bench):
    save(bench, KNOWN)
    met = redraw(bench, "--slo", "ttft:median<250ms, TPOT:p50 < 0.2 s", "failed<=25%")
    assert row(met)["slo_met"] and row(met)["common"]["Goodput"] == 0.5  # the first request, in 2 s
    missed = redraw(bench, "--slo", "ttft<250ms e2el:max<2s", status=1)
    assert "misses the SLO: ttft<250ms, failed<=0%" in missed.stderr


def test_the_stable_stage_leaves_out_the_start_and_the_tail(bench):
    save(bench, [(0, [1]), (0.5, [2]), (1, [3]), (2, [4]), (3, [9])])
    stable = row(redraw(bench, "--summarizer", "stable_stage"))
    assert [stable["stage"], *list(stable["common"].values())[:2]] == ["stable", 3000, 3]
    assert stable["common"]["Concurrency"] == 2 and "a rough guide" in stable["notes"][-1]

    # Two lanes of one-second requests, in a stage that has hardly begun when it ends.
    save(bench, [(0, [1]), (0.01, [1.01]), (1, [2]), (1.01, [2.01])])
    assert row(redraw(bench, "--summarizer", "stable_stage"))["common"]["Request Throughput"] == pytest.approx(2)

    save(bench, [(0, [1]), (1, [2]), (2, [3])])
    assert "has no stable stage" in redraw(bench, "--summarizer", "stable_stage", status=1).stderr


def test_a_config_chooses_the_statistics_and_they_are_remembered(bench, serve):
    chosen = ("--summarizer", "default_perf", "--cfg-options", "summarizer.calculator.stats_list=['P95', 'Min']")
    server = serve()
    first = table(perf(bench, server, "--num-prompts", 3, *chosen))
    assert list(first["E2EL"])[2:] == ["P95", "Min", "N"]
    assert table(bench("-m", "perf", "--reuse")) == first and len(server.asked) == 3


def test_a_torn_last_line_is_passed_over_and_a_missing_file_is_named(bench):
    folder = save(bench, KNOWN[:3]).root / "performances/m"
    with (folder / "d_details.jsonl").open("a") as lines:
        lines.write('{"id": 3, "tu')
    assert row(redraw(bench))["samples"] == 3
    (folder / "db_data/d.db").unlink()
    assert "d.db" in redraw(bench, status=2).stderr


@pytest.mark.parametrize("whole_numbers", [True, False])
def test_the_search_finds_any_capacity_from_any_start(whole_numbers):
    generator = random.Random(0)
    for _ in range(300):
        capacity, tried = int(2 ** generator.uniform(0, 14)), []
        search = CapacitySearch(generator.choice([1, 8, 500]), 1, 100_000, whole_numbers)
        while tried.append(search.level) or search.advance(search.level <= capacity, min(search.level, capacity)):
            assert len(tried) < 25
        assert len(set(tried)) == len(tried) and max(level for level in tried if level <= capacity) >= capacity * 0.96


def test_the_search_ends_when_the_slo_never_notices_saturation():
    search = CapacitySearch(8, 1, 100_000, True)
    while search.advance(True, min(search.level, 20)):
        pass
    assert search.level == 128 and "stopped growing" in search.ceiling


def test_the_command_searches_for_the_highest_rate_within_the_slo(bench, serve):
    """Each step has its own prefix, and the server takes five requests with each."""
    server = serve(lambda asked: error(503, "full") if count(asked) > 5 else "fine")

    def count(asked):
        return sum(other.prompt[:30] == asked.prompt[:30] for other in server.asked)

    search = ("--slo", "e2el:max<500s", "--slo-search", "rate", "--request-rate", 20, "--duration", 0.1)
    run = perf(bench, server, *search, "--prefix-len", 20, "--num-prompts", 20)
    assert 50 <= run.summary["capacity"][0]["level"] < 55  # the rates that send five requests
    assert "meets the SLO up to a rate of 5" in run.stdout and len(details(run, "synthetic_rate_80")) == 8


def noisy(seed, slowdown=1.0, count=400):
    generator, requests = random.Random(seed), []
    for position in range(count):
        first = position / 10 + slowdown * generator.uniform(0.1, 0.3)
        requests.append((position / 10, [first, first + generator.uniform(0.5, 0.7)]))
    return requests


def test_two_loads_are_compared_with_intervals(bench):
    base, same = save(bench, noisy(1)).root, save(bench, noisy(2)).root
    slower = save(bench, noisy(3, slowdown=1.2), concurrency=8).root
    assert "worse in none" in bench("--compare", base, same).stdout

    bench("--compare", base, slower, status=1)
    report = max((bench.folder / "outputs/compare").glob("*.json"))
    (pair,) = json.loads(report.read_text())["loads"]
    changes = {each["metric"]: each["ci95"] for each in pair["differences"]}
    assert 10 < changes["TTFT Average"][0] < 20 < changes["TTFT Average"][1] < 30
    assert changes["TPOT Average"][0] < 0 < changes["TPOT Average"][1]
    assert (
        pair["settings"] == {"concurrency": [2, 8]}
        and "| concurrency | 2 | 8 |" in report.with_suffix(".md").read_text()
    )
    for margin, status, words in ((40, 0, "PASS: "), (25, 3, "times the requests would settle"), (5, 1, "FAIL: ")):
        assert words in bench("--compare", base, slower, "--margin", margin, status=status).stdout


def test_a_load_passes_no_gate_against_itself_or_where_the_client_was_the_limit(bench):
    base, limited = save(bench, noisy(1)).root, save(bench, noisy(2), client_cpu=0.99).root
    assert "same run" in bench("--compare", base, base, "--margin", 40, status=2).stderr
    for runs in ((base, limited), (limited, base)):
        assert "INCONCLUSIVE: the client" in bench("--compare", *runs, "--margin", 40, status=3).stdout


def test_a_few_steady_requests_show_neither_rare_failures_nor_the_tail(bench):
    steady = [(position / 10, [position / 10 + 0.2, position / 10 + 0.8]) for position in range(20)]
    runs = [save(bench, steady).root for _ in "AB"]
    assert "Failed Share: about" in bench("--compare", *runs, "--margin", 10, status=3).stdout
    assert "every figure but P99" in bench("--compare", *runs, "--margin", 90).stdout


@pytest.mark.parametrize(
    ("status", "words"), [(404, "could not be sent"), (500, "Every request of a load in B failed")]
)
def test_a_load_that_did_not_work_fails_the_gate(bench, serve, status, words):
    def broken(asked):
        return error(status, "No") if asked.body["model"] == "q" else right(asked)

    both = ("--num-prompts", 4, "--model-name", "p", "q")
    before = perf(bench, serve(), *both).folder
    after = perf(bench, serve(broken), *both, warmups=1, status=1).folder
    assert words in bench("--compare", before, after, status=1).stdout
    assert not redraw(bench, status=1).summary["complete"]


def test_a_later_lap_answers_what_the_first_could_not(bench, serve):
    server = serve(lambda asked: "Answer: A" if asked.attempt else error(500, "No"))
    run = perf(bench, server, "--num-prompts", 2, "--batch-size", 1, "--duration", 3, datasets="demo", status=1)
    assert row(run)["accuracy"][0]["answered"] == len(run.predictions()) == 2


def test_the_pages_draw_offline_and_keep_text_as_text(bench):
    require(shutil.which("chromium"), "chromium is not installed")
    from playwright.sync_api import sync_playwright

    markup, folder = "</script><img src=x onerror=alert(1)>", None
    for level, slowdown in ((1, 1), (2, 1), (4, 9)):
        step = dict(
            model=markup, name=f"d_{level}", swept="rate", pacing="rate", rate=level, slo=["ttft:p90<1s failed<9%"]
        )
        folder = save(bench, [*noisy(level, slowdown, 40), (1, [2], markup)], folder, **step)
    run = redraw(bench)
    bench("--compare", folder.root, folder.root)
    others = [*folder.root.glob("performances/*/d_1_*.html"), *bench.folder.glob("outputs/compare/*.html")]
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("pageerror", problems.append)
        page.on("console", problems.append)
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        page.goto(run.summary_file(".html").as_uri())
        assert f"{markup} on d meets the SLO up to a rate of 2, and misses it at 4" in page.inner_text("header")
        titles = page.locator("figcaption").all_inner_texts()
        assert {"Latency against throughput", "Request timeline", "Concurrency", "Output throughput"} <= set(titles)
        assert "the SLO is met" in page.inner_text("#load")
        page.select_option("select", index=2)
        assert "the SLO is missed" in page.inner_text("#load") and markup in page.inner_text("#load")
        for other in others:
            page.goto(other.as_uri())
            assert page.locator("svg").count() and not page.locator("img").count()
    assert len(others) == 4 and not problems


@pytest.mark.parametrize(("failed", "sent", "percent"), [(1, 10, 10), (1, 100, 1), (7, 1000, 0.7)])
def test_a_failed_share_on_its_bound_is_not_below_or_above_it(failed, sent, percent):
    figures = SimpleNamespace(successes=sent - failed, requests=range(sent))
    strict, inclusive = parse_slo([f"failed<{percent}% failed<={percent}%"])
    assert inclusive.holds(inclusive.measure(figures)) and not strict.holds(strict.measure(figures))
