"""Checks that each belong to one prompt, and know its answer."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from string import ascii_lowercase

from .text import EDGES, bare_words, sentences

_CAPITALS_FROM_THE_NORTH = (
    "Reykjavik,Helsinki,Oslo,Tallinn,Stockholm,Riga,Moscow,Copenhagen,Vilnius,Minsk,Dublin,Berlin,Amsterdam,Warsaw,"
    "London,Brussels,Prague,Luxembourg,Paris,Vienna,Bratislava,Budapest,Vaduz,Chisinau,Bern,Ljubljana,Zagreb"
)
_DAYS_OF_MONTH = (99, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)  # a month 00 passes with any day
_OPTION = re.compile(r"[A-Ea-e][.|)]\s*\w")


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _growing_questions(reply: str) -> bool:
    lengths = []
    for question in filter(str.strip, re.split(r"Question \d+[.|):;]?", reply)):
        lines = [line.strip() for line in question.strip().split("\n")]
        options = [place for place, line in enumerate(lines) if _OPTION.match(line)]
        if len(options) != 5:
            return False
        lengths.append(len(" ".join(lines[: options[0]]).strip()))
    return reply.startswith("Question") and len(lengths) == 4 and all(a < b for a, b in pairwise(lengths))


def _africa_backwards(reply: str) -> bool:
    lines = [bare for line in reply.split("\n") if (bare := line.strip(EDGES))]
    start = next((place for place, line in enumerate(lines) if "Zimbabwe" in line), len(lines))
    names = list(map(_ascii, lines[start:]))
    return len(names) >= 52 and names == sorted(names, reverse=True)


def _words_backwards(reply: str) -> bool:
    text = " ".join(reversed(bare_words(reply.lower())))
    return "bald eagle" in text and text in sentences(text)


def _alphabet_story(reply: str) -> bool:
    return [sentence.lstrip().lower()[:1] for sentence in sentences(reply)] == list(ascii_lowercase)


def _capitals(reply: str) -> bool:
    return ",".join(filter(None, map(str.strip, _ascii(reply).split(",")))) == _CAPITALS_FROM_THE_NORTH


def _table(text: str, delimiter: str = ",") -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter))
    except csv.Error:
        return []


def _table_with_quotes(reply: str, columns: str, delimiter: str, padding: str) -> list[list[str]]:
    """The cells keep their quotation marks. Empty unless the first line names the columns."""
    header = (delimiter + padding).join(f'(?:{name}|"{name}")' for name in columns.split())
    is_named = re.fullmatch(header, reply.partition("\n")[0].strip())
    return _table(reply.replace('"', '"""'), delimiter) if is_named else []


def _cities(reply: str) -> bool:
    rows = _table(reply)
    return list(map(len, rows)) == [5] * 8 and rows[0] == ["ID", "Country", "City", "Year", "Count"]


def _products(reply: str) -> bool:
    """The rows after the one with the special character are only counted."""
    rows = _table_with_quotes(reply, "ProductID Category Brand Price Stock", ",", "[ \t]*")
    for row in rows[1:] if len(rows) == 15 else ():
        if len(row) != 5 or any(re.match(r'".*[^\w\s].*"', cell) for cell in row):
            return len(row) == 5
    return False


def _students(reply: str) -> bool:
    rows = _table_with_quotes(reply, "StudentID Subject Grade Semester Score", "\t", " *")
    cells = [cell.strip() for row in rows for cell in row]
    return list(map(len, rows)) == [5] * 4 and all(cell[:1] == cell[-1:] == '"' for cell in cells)


def _is_napoleonic(date: str) -> bool:
    if not (match := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", date.strip())):
        return False
    year, month, day = map(int, match.groups())
    return 1769 <= year <= 1821 and month <= 12 and day <= _DAYS_OF_MONTH[month]


CHECKS: dict[str, Callable[..., bool]] = {
    "custom:character_reverse": lambda reply: "bald eagle" in reply.lower()[::-1],
    "custom:csv_city": _cities,
    "custom:csv_quotes": _students,
    "custom:csv_special_character": _products,
    "custom:date_format_list": lambda reply: all(map(_is_napoleonic, reply.split(","))),
    "custom:european_capitals_sort": _capitals,
    "custom:mcq_count_length": _growing_questions,
    "custom:multiples": lambda reply: re.findall(r"\d+", reply) == ["14", "21", "28", "35", "42", "49"],
    "custom:reverse_newline": _africa_backwards,
    "custom:sentence_alphabet": _alphabet_story,
    "custom:word_reverse": _words_backwards,
}
