"""`--url A B`: one model config on two servers."""

import pytest
from support.quiz import quiz
from support.server import error, right

from ais_bench.benchmark import run as run_from_python


def keys(server):
    return {asked.request.headers.get("Authorization") for asked in server.asked}


def test_each_server_gets_its_own_key_and_name(bench, serve):
    first, second = serve(), serve(lambda asked: "no idea" if asked.row < 3 else right(asked))
    config = quiz(bench, "http://127.0.0.1:1", 12)
    words = ["--url", first.url, second.url, "--model-name", "f16", "q2", "--api-key", "first-key", "second-key"]
    run = bench(*words, config)
    assert (keys(first), keys(second)) == ({"Bearer first-key"}, {"Bearer second-key"})
    assert (first.bodies[0]["model"], second.bodies[0]["model"]) == ("f16", "q2")
    assert [(row["a"], row["b"], row["difference"]) for row in run.summary["comparisons"]] == [("m-A", "m-B", -25)]
    assert not any(b"second-key" in path.read_bytes() for path in run.folder.rglob("*.*"))
    assert "Give it again" in bench("--reuse", status=2).stderr
    assert "another order" in bench("--reuse", "--url", second.url, first.url, status=2).stderr


def test_a_repeated_flag_and_one_key_for_both(bench, serve):
    first, second = serve(), serve()
    bench("--url", first.url, quiz(bench, "http://127.0.0.1:1", 2), "--url", second.url, "--api-key", "shared-key")
    assert keys(first) == keys(second) == {"Bearer shared-key"}
    result = run_from_python(config=bench.folder / "quiz.py", url=[first.url, second.url], work_dir=bench.folder)
    assert [row.model for row in result.rows] == ["m-A", "m-B"]


def test_a_blank_key_keeps_the_other_from_that_server(bench, serve):
    first, second = serve(), serve(lambda asked: error(400, "bad request body"))
    words = [quiz(bench, first, 2), "--url", first.url, second.url, "--api-key", "first-key", "", "--retry", 1]
    run = bench(*words, env={"AIS_BENCH_API_KEY": "first-key"}, status=1)
    assert "Bearer first-key" not in keys(second) and '--api-key "$API_KEY_1" "$API_KEY_2"' in run.stdout


@pytest.mark.parametrize(
    "words, message",
    [
        (["--api-key", "a", "b", "c"], "more keys than"),
        (["--model-name", "a", "b", "c"], "2 addresses, for 3 names"),
        (["--url", ""], "--url is empty"),
        (["other.py"], "at most one config file"),
    ],
)
def test_what_does_not_match_is_refused(bench, serve, words, message):
    server = serve()
    assert message in bench(quiz(bench, server, 2), "--url", server.url, server.url, *words, status=2).stderr
    assert not server.asked
