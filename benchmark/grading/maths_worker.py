"""The process that compares expressions with math-verify."""

from __future__ import annotations

import contextlib
import logging
import pickle
import re
import resource
import signal
from dataclasses import replace
from functools import lru_cache
from typing import Any

import sympy
from math_verify import LatexExtractionConfig, parse, verify

from ..core.workers import parent_pipes, read_frame, write_message

_MEMORY = 2 * 2**30
_LETTER = re.compile(r"\\(?:text|begin|end)\{[^{}]*\}|\\[a-zA-Z]+|([a-zA-Z])(?!_)")
# LaTeX only: math-verify's reader of plain expressions calls `eval`. Units are gone by now, and its own
# list of them would read 2m as 2.
_LATEX = LatexExtractionConfig(normalization_config=replace(LatexExtractionConfig().normalization_config, units=False))
_WHOLE, _FRACTION = r"(?<![\d.^_])\d+", r"\\frac\{\d+\}\{\d+\}"
_CLOSED = rf"(?:(?<![\^_])(?:\((?:-?\d+|{_FRACTION})\)|{_FRACTION})|\\binom\{{\d+\}}\{{\d+\}})"
_FACTOR = rf"\((?:[\d/]+|{_FRACTION})\)|\\binom\{{\d|\\gcd"
_PRODUCT = re.compile(rf"{_WHOLE}(?= ?(?:{_FACTOR}))|{_CLOSED}(?= ?(?:{_FACTOR}|{_FRACTION}|\d))")
_LISTED = re.compile(rf"({_WHOLE}) (?=\d)(?!\d{{3}}(?!\d)|\d+/)")


def _with_operators(latex: str) -> str:
    """The parser adds any numbers that stand side by side, as in a mixed number: it reads 2(3) and `2 3` as 5."""
    return _LISTED.sub(r"\1, ", _PRODUCT.sub(r"\g<0>\\cdot ", latex))


@lru_cache(maxsize=2048)
def _parsed(latex: str) -> Any:
    found = parse(f"\\boxed{{{_with_operators(latex)}}}", [_LATEX], "no_fallback", "first_match", parsing_timeout=None)
    if not found or not isinstance(found[0], sympy.Expr):
        return found[0] if found else None
    return found[0].subs({symbol: sympy.I for symbol in found[0].free_symbols if str(symbol) == "i"})


def _cases_apart(answer: str, gold: str) -> list[str]:
    """math-verify reads R as r, which is kind until one expression has both."""
    letters = [set(_LETTER.findall(text)) for text in (answer, gold)]
    both = {letter for found in letters for letter in found if letter.isupper() and letter.lower() in found}
    return [_LETTER.sub(lambda m: f"{m[1]}_{{99}}" if m[1] in both else m[0], text) for text in (answer, gold)]


def _differ_in_value(given: Any, expected: Any) -> bool:
    """Finds most wrong answers faster than algebra, and tiny ones that math-verify rounds to zero."""
    pair = (given, expected)
    if not all(isinstance(side, sympy.Expr) and not side.is_Matrix for side in pair):
        return False
    if any(side.has(sympy.UnevaluatedExpr) or side.is_Symbol for side in pair):  # a percentage; a name
        return False
    symbols = sorted(given.free_symbols | expected.free_symbols, key=str)
    point = {symbol: sympy.Rational(37 + 16 * place, 29) for place, symbol in enumerate(symbols)}
    tolerance = 1e-5 if any(side.has(sympy.Float) for side in pair) else 1e-30
    try:
        first, second = (side.evalf(60, subs=point) for side in pair)
        size = max(abs(first), abs(second))
        if 0 in (first, second) and size < 1e-50:  # a zero, computed
            return False
        if abs(first - second) > tolerance * size:
            return True
        exact = [side.doit() for side in pair]  # 1 - 1/2^{101} and 1 - 1/(2^{101} - 1) agree to 60 digits
        return all(side.is_Rational for side in exact) and exact[0] != exact[1]
    except Exception:  # it has no value; SymPy raises many kinds
        return False


def _solution_set(listed: Any) -> Any:
    """`x > 1, x < 6` means where both hold, and `x < 1, x > 6` where either does."""
    if not all(getattr(item, "is_Relational", False) for item in listed.args):
        return listed
    sets = [item.as_set() for item in listed.args]
    return sympy.Union(*sets) if (both := sympy.Intersection(*sets)).is_empty else both


def equivalent(answer: str, gold: str) -> bool:
    given, expected = map(_parsed, _cases_apart(answer, gold))
    if given is None or expected is None or _differ_in_value(given, expected):
        return False
    if isinstance(expected, (sympy.Interval, sympy.Union)) and isinstance(given, sympy.FiniteSet):
        given = _solution_set(given)
    return bool(verify(expected, given, allow_set_relation_comp=True, timeout_seconds=None))


def serve() -> None:
    logging.disable()
    with contextlib.suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    requests, replies = parent_pipes()
    equivalent("\\frac{x}{2}", "0.5x")  # the parser's start-up is charged to no answer
    while frame := read_frame(requests):
        answer, gold, seconds = pickle.loads(frame)
        # The kernel ends the process when this much CPU time is used, even inside one huge multiplication.
        # A busy machine therefore changes no score.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            verdict = equivalent(answer, gold)
        except Exception:  # as math-verify does itself: what SymPy cannot handle is not shown to be equal
            verdict = False
        signal.setitimer(signal.ITIMER_PROF, 0)
        write_message(replies, verdict)
