"""Reads a judge's verdict. What is unclear is left empty, and never guessed."""

from __future__ import annotations

import re
from collections.abc import Mapping

from .extracted import Extracted
from .reasoning import without_thoughts

REVISION = 2

_LABEL = re.compile(
    r"(?i)(?:(?:so|therefore|thus|hence),? )?(?:(?:the|my|final|overall|predicted|candidate's|model's) ){0,3}"
    r"(?:verdict|grade|judge?ment|result|answer|conclusion|decision|response|reply|结论|判定|结果|答案)"
    r"(?: is\b|是|为)?\W{0,6}"
)
# After these, a letter is the option that the judged model chose.
_REPORTS_THE_ANSWER = re.compile(r"(?i)\b(?:predicted|candidate's|model's|response|reply)\b")
# These name the verdict, and so mark it wherever they stand.
_NAMED = re.compile(r"(?i)(?:^|[,.] )(?:\w{1,9} ){0,2}(?:verdict|grade|judge?ment)(?: is\b:?|:)")
_DECORATION = re.compile(r"[*`\"#${}]|(?<!\w)'|'(?!s\b)|\\boxed|\\text|</?\|?\w{1,20}\|?>")
_NO_TEXT = re.compile(r"```\w*|[-{}]*")
_RATINGS = (re.compile(r"\[\[(\d{1,3}(?:\.\d{0,3})?)\]\]"), re.compile(r"\[(\d{1,3}(?:\.\d{0,3})?)\]"))
_RATED = (
    r"[\s*_`\"\[]{0,6}(\d{1,3}(?:\.\d{1,3})?)[*\]]{0,4}(?: ?(?:/|out of) ?(\d{1,3}))?(?!\d|\.\d| ?(?:[-–]|or|to) ?\d)"
)
_NAMED_RATINGS = (
    rf"\[\[{_RATED}",
    rf"(?i)(?:\b(?:rating|score|grade)|评分|得分)[*_\"]{{0,3}}(?: is|[:：]){_RATED}",
    rf"(?:\A|\n){_RATED}[.*\s分]{{0,6}}\Z",
)
_LONGEST = 200  # characters that a line which gives a verdict is read for


def read_verdict(text: str, letters: Mapping[str, str]) -> Extracted:
    """The verdict's letter, given as that letter, as its word or as both. `letters` maps words to letters.

    A judge discusses the question's own options too. So a verdict must stand by itself, first or last, or be named.
    """
    lines = [line for line in map(str.strip, without_thoughts(text).splitlines()) if not _NO_TEXT.fullmatch(line)]
    if not lines:
        return Extracted("")
    last_sentence = re.split(r"(?<=\w\w[.!])\s|。(?=.)", lines[-1][-_LONGEST:])[-1]
    first_sentence = re.split(r"(?<=\w\w)[.!:]\s|\s[-–—]\s", lines[0][:_LONGEST])[0]
    closing = _alone(lines[-1], letters) or _alone(last_sentence, letters)
    opening = _alone(lines[0], letters) or _alone(first_sentence, letters)
    if closing and opening and closing != opening and not _LABEL.match(_DECORATION.sub("", last_sentence).strip()):
        return Extracted("")
    if closing or opening:
        return Extracted(closing or opening, "closing verdict" if closing else "opening verdict")
    plain = (_DECORATION.sub("", line[-_LONGEST:]) for line in lines)
    named = {_alone(line[label.end() :], letters) for line in plain if (label := _NAMED.search(line))} - {""}
    return Extracted(named.pop() if len(named) == 1 else "", "named verdict")


def _alone(line: str, letters: Mapping[str, str]) -> str:
    """The letter of a line that holds a verdict and nothing else."""
    line = _DECORATION.sub("", line).strip() if len(line) <= _LONGEST else ""
    if label := _LABEL.match(line):
        line = line[label.end() :]
        if _REPORTS_THE_ANSWER.search(label[0]) and not re.search(r"\w\w", line):
            return ""
    for word in letters:  # NOT ATTEMPTED is one word
        line = re.sub(word.replace("_", "[ _-]"), word, line, flags=re.IGNORECASE)
    named = {letters.get(token, token) for token in re.findall(r"[\w?]+", line.strip("_ "))}
    return named.pop() if len(named) == 1 and named <= set(letters.values()) else ""


def read_rating(text: str, lowest: float, highest: float) -> Extracted:
    """FastChat's rule: the first [[n]], or else the first [n]. A number off the scale is no rating."""
    text = without_thoughts(text)
    match = next(filter(None, (pattern.search(text) for pattern in _RATINGS)), None)
    if match and lowest <= float(match[1]) <= highest:
        return Extracted(match[1], "rating", match.span(1))
    return Extracted("")


def read_last_rating(text: str, lowest: float, highest: float) -> Extracted:
    """The last [[n]]; else the last named rating; else a number alone on the last line. It must be on the scale.

    The last, because a judge may first quote a rating that the judged reply gave itself.
    """
    text = without_thoughts(text)
    for pattern in _NAMED_RATINGS:
        if found := re.findall(pattern, text):
            rating, out_of = found[-1]
            on_scale = lowest <= float(rating) <= highest and float(out_of or highest) == highest
            return Extracted(f"{float(rating):g}" if on_scale else "", "rating")
    return Extracted("")
