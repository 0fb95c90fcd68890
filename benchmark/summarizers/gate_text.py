"""A gate's decision in words, with what would settle it."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from ..calculators.margins import MOST_QUESTIONS, more_questions, times_the_repeats
from ..core.decision import CHECK_ADVICE, Decision, overall
from .gap_tables import MOST_LISTED, listed
from .gate import Trial, gate_decision, mostly_unanswered


class Gate(Struct, kw_only=True):
    decision: Decision
    conclusion: str
    reasons: list[str] = []
    margin: float | None = None
    min_score: float | None = None
    stopped_early: bool = False  # the test is then the anytime-valid one
    more_questions: int | None = None  # about how many would settle it
    more_repeats: int | None = None  # or this many more samples of each question

    @property
    def lines(self) -> list[str]:
        return [self.conclusion, *(f"  {reason}" for reason in self.reasons)]


def points(amount: float) -> str:
    return f"{round(amount, 6):g} point" + ("" if amount == 1 else "s")


def margin_gate(trials: Sequence[Trial], margin: float, doubts: Sequence[str], stopped_early: bool) -> Gate:
    """`doubts` are reasons beyond the scores why it cannot pass."""
    decision = overall([gate_decision(trials), "inconclusive" if doubts else "pass"])
    gate = Gate(decision=decision, conclusion="", margin=margin, stopped_early=stopped_early)
    deciding = [trial for trial in trials if trial.decision == decision]
    deciding.sort(key=lambda trial: trial.part.level == "subject")
    where = listed(list(dict.fromkeys(map(_name, deciding))))
    if decision == "pass":
        gate.conclusion = f"PASS: B is shown to be no more than {points(margin)} worse on {where}."
    elif decision == "fail":
        least = min(trial.limit_in_points for trial in deciding)
        gate.conclusion = f"FAIL: B is significantly worse by more than {points(least)} ({where})."
        gate.reasons = [*(f"{_scores(trial)}." for trial in deciding[:MOST_LISTED]), CHECK_ADVICE]
    else:
        gate.conclusion = (
            f"INCONCLUSIVE: B is shown neither to be within {points(margin)} of A, nor to be worse by more."
        )
        gate.reasons = [*doubts, *(_what_would_settle(trial, gate) for trial in deciding)]
    return gate


def _name(trial: Trial) -> str:
    return trial.part.benchmark or trial.part.name


def _scores(trial: Trial) -> str:
    part = trial.part
    a, b = map(part.in_points, part.answers.means)
    return f"{_name(trial)}: A {a:.2f} and B {b:.2f} on {part.answers.questions:,} questions"


def _what_would_settle(trial: Trial, gate: Gate) -> str:
    """Also notes the figures in the gate."""
    answers, scores = trial.part.answers, _scores(trial)
    if answers.off_scale:
        bounds = "{:g} to {:g}".format(*trial.part.bounds)
        return (
            f"{scores}. {answers.off_scale:,} scores lie outside {bounds}. Set the evaluator's `bounds` to its range."
        )
    if trial.part.benchmark and mostly_unanswered(trial.part):
        share = f"{answers.a.unanswered:.0%}"
        return f"{scores}. A gave no answer to {share} of them, so nothing can pass against it. Mend that run first."
    if trial.part.level == "subject":
        scores += f", which looks like a loss of more than {points(trial.limit_in_points)}"
    if gate.stopped_early:
        return f"{scores}. Finish the run that stopped early, with --reuse."
    questions = more_questions(answers, trial.limit, trial.family)
    if questions is None:
        return f"{scores}. That is so near the limit that {MOST_QUESTIONS:,} more questions would not settle it."
    gate.more_questions = max(questions, gate.more_questions or 0)
    advice = f"{scores}. About {questions:,} more questions would settle it"
    if times := times_the_repeats(answers, trial.limit, trial.family):
        repeats = max(1, round(answers.b.samples / answers.questions))
        gate.more_repeats = max(repeats * (times - 1), gate.more_repeats or 0)
        return f"{advice}, or --repeats {repeats * times} on both sides."
    return f"{advice}."
