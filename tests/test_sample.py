"""`--sample N`: a seeded part of each benchmark, whose score estimates the whole."""

from collections import Counter

import pytest
from support.quiz import quiz
from support.server import right

SIZES = dict(large=120, middle=60, small=18, rare=1, rarer=1)
SUBJECTS = f"""
class Subject(BaseDataset):
    @staticmethod
    def load(first, size):
        return rows[first : first + size]

sizes = {SIZES}
datasets = [
    dict(dataset, abbr=name, type=Subject, first=sum(list(sizes.values())[:place]), size=size)
    for place, (name, size) in enumerate(sizes.items())
]
summarizer = dict(attr="accuracy", summary_groups=[dict(name="exam", subsets=list(sizes))])
"""


def asked_rows(server):
    rows = [asked.row for asked in server.asked]
    server.asked.clear()
    return rows


def test_a_sample_is_proportional_nested_and_the_same_for_every_model(bench, serve):
    server = serve(lambda asked: right(asked) if asked.row < 120 else "no idea")
    config = quiz(bench, server, 200, SUBJECTS)
    run = bench(config, "--sample", 20, "--model-name", "x", "y")
    first = Counter(asked_rows(server))
    assert len(first) == 20 and set(first.values()) == {2}
    counts = Counter(line["data_abbr"] for line in run.predictions(model="x"))
    assert all(abs(counts[name] - size / 10) <= 1 for name, size in SIZES.items()) and len(counts) < len(SIZES)
    pooled = run.row("exam-weighted")
    assert pooled["value"] == 5 * counts["large"] and pooled["ci95"][0] < 60 < pooled["ci95"][1]
    assert pooled["partial"] == "a sample of 20 of 200 questions" and "random sample of 20 of 200" in run.stdout
    assert run.row("exam")["value"] is None  # a mean over subjects needs them all
    assert {line["id"] for line in run.predictions("large", "x")} == {row for row in first if row < 120}
    for mode in ("eval", "viz"):
        assert bench("--reuse", "--mode", mode).row("exam-weighted") == pooled

    larger = bench("--reuse", "--sample", 50)
    added = set(asked_rows(server))
    assert len(added) == 30 and not added & set(first) and larger.row("exam-weighted")["questions"] == 50
    assert bench("--reuse", "--sample", 20).row("exam-weighted") == pooled and not server.asked
    whole = bench(config, "--reuse", "--model-name", "x", "y")
    assert len(set(asked_rows(server))) == 150 and whole.row("exam")["value"] == 20
    assert not list(whole.folder.glob("predictions/*/superseded"))


def test_the_seed_decides_and_the_order_of_rows_does_not(bench, serve):
    server = serve()
    samples = []
    for then, words in (("", ["--sample", 9]), ("rows.reverse(); sample = 9", []), ("sample = 9", ["--seed", 1])):
        bench(quiz(bench, server, 60, then), *words)
        samples.append(sorted(asked_rows(server)))
    assert samples[0] == samples[1] != samples[2] and len(samples[2]) == 9


def test_each_benchmark_gets_n_and_categories_their_share(bench, serve):
    then = """
    class Other(BaseDataset):
        @staticmethod
        def load():
            return [dict(question=f"question {n} <<A>>", answer="A", topic=n % 4 > 0) for n in range(100, 200)]

    datasets.append(dict(dataset, abbr="other", type=Other, eval_cfg=dict(eval_cfg, group_by="topic")))
    summarizer = dict(attr="accuracy", summary_groups=[dict(name="average", subsets=["quiz", "other"])])
    """
    config = quiz(bench, serve(), 12, then)
    assert "32 requests" in bench(config, "--sample", 20, "--dry-run").stdout
    run = bench(config, "--sample", 20)
    assert [run.row(name)["questions"] for name in ("quiz", "other_True", "other_False")] == [12, 15, 5]
    assert run.row("quiz")["partial"] is None


@pytest.mark.parametrize(
    "then, words, message",
    [
        ("sample = 'ten'", [], "`sample` must be a whole number"),
        ("", ["--sample", 0], "at least 1"),
        ("", ["--sample", 5, "--mode", "perf"], "--sample is for accuracy runs"),
        ("", ["--seed", 5], "--seed has nothing to decide"),
    ],
)
def test_a_bad_sample_is_refused(bench, serve, then, words, message):
    assert message in bench(quiz(bench, serve(), 12, then), *words, status=2).stderr
