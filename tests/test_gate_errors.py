"""How often the gate is wrong, in seeded simulations, and how often a sample misses the full score."""

import ast
import csv
import os
import random
from collections import Counter, defaultdict

import pytest
from scipy import stats

from ais_bench.benchmark.calculators.draws import in_proportion
from ais_bench.benchmark.calculators.intervals import wilson
from ais_bench.benchmark.calculators.moments import Moments
from ais_bench.benchmark.summarizers.gate import gate_decision, hold_trials
from ais_bench.benchmark.summarizers.paired_answers import Answered, PairedDataset
from ais_bench.benchmark.summarizers.running_gate import RunningGate
from ais_bench.benchmark.summarizers.slices import slices

PERCENT = (0, 100)
TRIALS = int(os.environ.get("GATE_TRIALS", 80))


def answered(scores, category=None):
    return Answered(samples=len(scores), id=0, category=category, scores=scores, answers=[0] * len(scores))


def early_stop(questions, margin):
    """After how many of (dataset, A's answers, B's answers) the run stops, if it does."""
    sizes = Counter((0, dataset, b.category) for dataset, _, b in questions)
    gate = RunningGate(sizes, {dataset: PERCENT for _, dataset, _ in sizes}, {}, margin)
    for count, (dataset, a, b) in enumerate(questions, 1):
        gate.add(0, dataset, a, b)
        if gate.is_settled():
            return count
    return None


def decision(questions, margin, anytime):
    datasets = defaultdict(lambda: PairedDataset(PERCENT))
    for dataset, a, b in questions:
        datasets[dataset].add_question(a, b)
    return gate_decision(hold_trials(list(slices(datasets, {})), margin, anytime))


def drawn(generator, margin, noisy, repeats):
    """B's chance is A's less the margin, on average. Without noise, B only ever loses."""
    chance = generator.betavariate(0.8, 0.4) if noisy else 1.0
    kept = 1 - margin / (100 * 2 / 3 if noisy else 100)
    category = generator.choice("xyz")
    return [
        answered([float(generator.random() < p) for _ in range(repeats)], category) for p in (chance, chance * kept)
    ]


@pytest.mark.parametrize(
    "sizes, margin, noisy, repeats, at_the_margin",
    [
        ([500], 1, False, 1, 1),
        ([500], 5, True, 1, 1),
        ([200], 5, True, 4, 1),
        ([300], 30, True, 1, 1),
        ([250, 150, 100], 5, True, 2, 3),
        ([300, 200], 8, True, 2, 1),
    ],
)
def test_at_the_margin_each_verdict_is_wrong_at_most_once_in_20(sizes, margin, noisy, repeats, at_the_margin):
    """Reply times decide only whether a run that has settled still reaches its end, so either test's error counts."""
    generator, wrong = random.Random(0), Counter()
    for _ in range(TRIALS):
        questions = [
            (f"benchmark{number}", *drawn(generator, margin if number < at_the_margin else 0, noisy, repeats))
            for number, size in enumerate(sizes)
            for _ in range(size)
        ]
        generator.shuffle(questions)
        stop = early_stop(questions, margin)
        wrong.update({decision(questions, margin, False), stop and decision(questions[:stop], margin, True)})
    print(f"wrong PASS {wrong['pass'] / TRIALS:.1%}, wrong FAIL {wrong['fail'] / TRIALS:.1%}")
    assert max(wrong["pass"], wrong["fail"]) <= stats.binom.ppf(0.95, TRIALS, 0.05)


@pytest.mark.parametrize("questions", [20, 100, 400, 2000])
@pytest.mark.parametrize("margin", [0.005, 0.01, 0.02, 0.05, 0.1])
def test_rare_losses_do_not_slip_through(questions, margin):
    """The exact chance, where B loses that share of the questions and gains none."""
    within = (Moments(questions, -k / questions, k / questions).interval(0.05)[0] >= -margin for k in range(questions))
    first_refused = next(k for k, passes in enumerate(within) if not passes)
    assert stats.binom.cdf(first_refused - 1, questions, margin) <= 0.025


@pytest.fixture(scope="module")
def mmlu(data):
    """By subject: each question's key, and whether each recorded model is right on it."""
    subjects = {}
    for path in sorted((data / "mmlu/recorded/original_helm_combined").glob("*.csv")):
        with (data / f"mmlu/test/{path.stem}_test.csv").open(encoding="utf-8", newline="") as file:
            gold = {tuple(map(str.strip, question)): answer for *question, answer in csv.reader(file)}
        with path.open(encoding="utf-8", newline="") as file:
            subjects[path.stem] = []
            for row in csv.DictReader(file):
                key = tuple(map(str.strip, [row.pop("question"), *ast.literal_eval(row.pop("choices"))]))
                subjects[path.stem].append((str(key), {model: row[model].strip() == gold[key] for model in row}))
    return subjects


def test_a_sample_of_500_covers_the_full_score(mmlu):
    everything = [right for rows in mmlu.values() for _, right in rows]
    full = {model: sum(right[model] for right in everything) / len(everything) for model in everything[0]}
    covered = []
    for seed in range(max(20, TRIALS // 10)):
        sample = in_proportion(mmlu.values(), lambda question: question[0], seed)[:500]
        for model, score in full.items():
            mean = sum(right[model] for _, right in sample) / 500
            low, high = wilson(mean, mean * (1 - mean), 500)
            covered.append(low <= score <= high)
    print(f"covered: {sum(covered) / len(covered):.1%} of {len(covered)}")
    assert len(full) == 10 and 0.92 <= sum(covered) / len(covered) <= 0.995
