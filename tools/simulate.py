"""Simulates runs of a model whose true score is known, and prints how often intervals and verdicts are right.

The questions' chances of a right answer are drawn from a beta distribution with most of its weight near 0 and 1,
as with real models: most questions are always or never solved.
"""

from __future__ import annotations

import argparse
import random

from ais_bench.benchmark.calculators.agreement import sampling_margin
from ais_bench.benchmark.calculators.intervals import Mean, combine
from ais_bench.benchmark.core.grades import Metric

CONCENTRATION = 0.8  # the sum of the beta distribution's parameters
GPQA_QUESTIONS, GPQA_SCORE, PAPER_SAMPLES = 198, 0.715, 64


def draw_questions(chance: random.Random, count: int, score: float) -> list[float]:
    return [chance.betavariate(score * CONCENTRATION, (1 - score) * CONCENTRATION) for _ in range(count)]


def measure(chance: random.Random, questions: list[float], samples: int) -> Metric:
    mean = Mean()
    for solvable in questions:
        share = sum(chance.random() < solvable for _ in range(samples)) / samples
        mean.add(100 * share, noise=1e4 * share * (1 - share) * samples / (samples - 1) if samples > 1 else None)
    metric = mean.metric("accuracy")
    assert metric
    return metric


def coverage(trials: int, questions: int, score: float, samples: int, datasets: int = 1) -> float:
    """How often the 95% interval holds the true score. Several datasets make a group."""
    chance, hits = random.Random(0), 0
    for _ in range(trials):
        parts = [measure(chance, draw_questions(chance, questions, score), samples) for _ in range(datasets)]
        low, high = combine("group", parts, [1] * datasets).ci95 or (0, 0)
        hits += low <= 100 * score <= high
    return hits / trials


def called_consistent(trials: int, samples: int, drop: float = 0) -> float:
    """How often a GPQA run is called consistent with the paper, when it is truly `drop` points worse."""
    chance, hits = random.Random(0), 0
    for _ in range(trials):
        questions = draw_questions(chance, GPQA_QUESTIONS, GPQA_SCORE)
        published = measure(chance, questions, PAPER_SAMPLES).value
        kept = 1 - drop / 100 * len(questions) / sum(questions)
        ours = measure(chance, [solvable * kept for solvable in questions], samples)
        hits += abs(ours.value - published) <= sampling_margin(ours, published, samples, PAPER_SAMPLES)
    return hits / trials


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    for size, truth, repeats, parts in [
        *((30, truth, repeats, 1) for truth in (0.02, 0.5, 0.8, 0.98) for repeats in (1, 8)),
        *((198, 0.7, repeats, 1) for repeats in (1, 4)),
        (20, 0.6, 1, 5),
    ]:
        covered = coverage(trials, size, truth, repeats, parts)
        print(f"{parts} x {size} questions, true score {truth:.0%}, n={repeats}: covered {covered:.1%}")
    for repeats in (1, 4, 16, 64):
        match, caught = called_consistent(trials, repeats), 1 - called_consistent(trials, repeats, 5)
        print(f"GPQA, n={repeats}: a true match is consistent {match:.1%}; a drop of 5 points is caught {caught:.1%}")
