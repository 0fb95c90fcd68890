"""The paired test: against SciPy, and in seeded simulations."""

import random
from itertools import product

import pytest
from scipy import stats

from ais_bench.benchmark.calculators.margins import shown_within
from ais_bench.benchmark.calculators.paired import ALPHA, Differences, holm


def paired(questions):
    differences = Differences()
    for a, b in questions:
        differences.add(a, b)
    return differences


def flipped(better, worse, same=10):
    return paired([([0], [1])] * better + [([1], [0])] * worse + [([1], [1])] * same)


def sampled(generator, chance, repeats):
    return [float(generator.random() < chance) for _ in range(repeats)]


@pytest.mark.parametrize("better, worse", [*product(range(9), range(1, 9)), (798, 830), (900, 1090), (30, 900)])
def test_one_sample_a_question_is_the_exact_mcnemar_test(better, worse):
    assert flipped(better, worse).p_value() == pytest.approx(stats.binomtest(better, better + worse).pvalue, rel=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_repeats_give_the_exact_sign_flip_test(seed):
    generator = random.Random(seed)
    questions = [(sampled(generator, 0.7, 4), sampled(generator, 0.45, 4)) for _ in range(11)]
    gaps = [sum(b) - sum(a) for a, b in questions]
    exact = stats.permutation_test([gaps], lambda x, axis: x.sum(axis), permutation_type="samples")
    assert paired(questions).p_value() == pytest.approx(exact.pvalue)


def test_identical_repeats_add_no_evidence():
    repeated = paired([([0] * 16, [1] * 16)] * 2 + [([1] * 16, [0] * 16)] * 7 + [([1] * 16, [1] * 16)] * 10)
    assert repeated.p_value() == flipped(2, 7).p_value()


def test_no_flip_is_not_certainty():
    low, high = flipped(0, 0, 100).interval(1.0)
    assert -low == high == pytest.approx(0.037, abs=0.001)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]


def simulate(questions, repeats, chances, trials):
    """The share of significant results, and each trial's interval."""
    generator, alarms, intervals = random.Random(0), 0, []
    for _ in range(trials):
        drawn = (zip(chances(generator), repeats, strict=True) for _ in range(questions))
        differences = paired([sampled(generator, *side) for side in sides] for sides in drawn)
        p = differences.p_value()
        low, high = differences.interval(p)
        assert (low >= 0 or high <= 0) if p < ALPHA else low <= 0 <= high
        alarms += p < ALPHA
        intervals.append((low, high))
    return alarms / trials, intervals


EQUAL_MODELS = {
    "the same model": lambda generator: [generator.betavariate(0.8, 0.4)] * 2,
    "the same model, nearly always right": lambda generator: [0.95] * 2,
    "equally good at different questions": lambda generator: [generator.betavariate(0.8, 0.4) for _ in "ab"],
}


@pytest.mark.parametrize("models", EQUAL_MODELS)
@pytest.mark.parametrize(
    "questions, repeats", [(30, (1, 1)), (198, (1, 1)), (30, (8, 8)), (30, (1, 16)), (100, (4, 2))]
)
def test_equal_models_raise_few_false_alarms(models, questions, repeats):
    alarms, _ = simulate(questions, repeats, EQUAL_MODELS[models], trials=1000)
    print(f"false alarms: {alarms:.1%}")
    assert alarms <= 0.06


def test_many_subjects_raise_few_false_alarms():
    generator, corrected, alone = random.Random(0), 0, 0
    p_of = [flipped(better, 40 - better).p_value() for better in range(41)]
    for _ in range(1000):
        p_values = [p_of[generator.getrandbits(40).bit_count()] for _ in range(57)]  # 40 fair flips in each subject
        corrected += min(holm(p_values)) < ALPHA
        alone += min(p_values) < ALPHA
    print(f"false alarms: {corrected / 10}% corrected, {alone / 10}% otherwise")
    assert corrected <= 50 and alone > 800


@pytest.mark.parametrize("repeats, power", [((1, 1), 0.3), ((4, 4), 0.8)])
def test_a_real_drop_is_found_and_its_interval_covers_it(repeats, power):
    def chances(generator):
        chance = generator.betavariate(0.8, 0.4)
        return chance, chance * 0.91  # from 66.67 points to 60.67

    alarms, intervals = simulate(198, repeats, chances, trials=600)
    covered = sum(low <= -0.06 <= high for low, high in intervals) / len(intervals)
    print(f"found: {alarms:.1%}, covered: {covered:.1%}")
    assert alarms > power and 0.93 <= covered <= 0.99


@pytest.mark.parametrize("questions", [10, 30, 60])
@pytest.mark.parametrize("repeats", [1, 16])
def test_many_small_gains_do_not_pass_for_want_of_a_rare_whole_loss(questions, repeats):
    """One sample stands for a partial score. The true difference is the margin."""
    generator, gain, margin = random.Random(0), 0.03, 0.02

    def question():
        if generator.random() < (gain + margin) / (1 + gain):
            return [1] * repeats, [0] * repeats
        return sampled(generator, 1 - gain, repeats) if repeats > 1 else [1 - gain], [1] * repeats

    passes = sum(shown_within(paired(question() for _ in range(questions)), margin, False) for _ in range(300))
    assert passes <= 15
