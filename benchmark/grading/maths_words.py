"""Compares maths answers that describe numbers in words, such as `odd n` and `n is odd`."""

from __future__ import annotations

from .maths_form import LONGEST_EXPRESSION
from .patterns import pattern

_DESCRIBES = pattern(r"(?i)(?<![\\a-z])(?:odd|even|prime|composite|power|multiple|square|integer|solution)s?\b")
_TYPESETTING = pattern(r"\\(?:text[a-z]*|mbox|mathrm) ?\{([^{}]*)\}|\\[,;: ]|\\q?quad|[$~]")
_TOKEN = pattern(r"\\?[a-zA-Z]+|\d*\.?\d+|[^\s.]")
_FILLER = frozenset(("all", "any", "every", "for", "the", "is", "are", "must", "be", "number"))
_OF_INTEGERS = frozenset(("odd", "even", "prime", "composite"))  # beside these, `integer` says nothing
_PADDING = pattern(r"(?i)\ban +(?=[aeiou][a-z]{2})|\ba +(?=(?!must)[^aeiou\W\d][a-z]{2})|\bthere +(?=(?:is|are) +no\b)")
_COUNT = pattern(r"\s*[a-zA-Z] +[a-z]{3,}s\b")  # as in `n solutions`


def _is_variable(token: str) -> bool:
    return len(token) == 1 and token.isascii() and token.isalpha()


def _is_word(token: str) -> bool:
    return len(token) > 1 and token.isalpha()


def _description(text: str) -> tuple[str | None, list[str]]:
    """The variable that it is about, if it names one, and what it says of that, in order."""
    text = _PADDING.sub("", _TYPESETTING.sub(lambda found: f" {found[1] or ''} ", text))
    tokens = [token.lower() if _is_word(token) else token for token in _TOKEN.findall(text)]
    tokens = [token.removesuffix("s") if _is_word(token) and len(token) > 3 else token for token in tokens]
    filler = _FILLER if _OF_INTEGERS.isdisjoint(tokens) else _FILLER | {"integer"}
    said = [token for token in tokens if token not in filler]
    if len(said) > 1 and _is_variable(said[0]) and _is_word(said[1]) and not _COUNT.match(text):
        return said[0], said[1:]
    if len(said) > 1 and _is_variable(said[-1]) and _DESCRIBES.fullmatch(said[-2]):
        return said[-1], said[:-1]
    return None, said


def same_in_words(answer: str, gold: str) -> bool:
    """False also where the gold is no such description, and the other rules decide."""
    if max(len(answer), len(gold)) > LONGEST_EXPRESSION or not _DESCRIBES.search(gold):
        return False
    (subject, said), (expected_subject, expected) = _description(answer), _description(gold)
    return said == expected and (subject == expected_subject or not (subject and expected_subject))
