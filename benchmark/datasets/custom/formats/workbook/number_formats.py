"""Shows a cell's value under its number format (ECMA-376, part 1, 18.8.31), as Excel does in English."""

from __future__ import annotations

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ...records import as_text

# Built-in formats that a file names only by number, since they follow the reader's region.
REGIONAL_FORMATS = {
    14: "m/d/yyyy",
    22: "m/d/yyyy h:mm",
    31: 'yyyy"年"m"月"d"日"',
    32: 'h"时"mm"分"',
    57: 'yyyy"年"m"月"',
    58: 'm"月"d"日"',
}
_TOKEN = re.compile(r'(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|y+|m+|d+|h+|s+|e[-+]|.')
_TIME_UNIT = re.compile(r"(?i)[ymdhs]|\[[hms]+\]")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d*\.?\d+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DAY_ZERO = datetime(1899, 12, 30)
_LAST_DAY = 2_958_465  # 31 December 9999
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def displayed(value: Any, code: str = "General") -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if code.lower() in ("general", "@"):
        return as_text(value)
    number, sections = _serial(value), _sections(code)
    tokens = _section_for(number, sections)
    if any(map(_TIME_UNIT.match, tokens)):
        return _moment(number, tokens) if -1e5 < number < _LAST_DAY else as_text(number)
    # Accounting formats show zero as a dash, which no reply would match.
    if number == 0 and "0" not in tokens and any("-" in token for token in tokens):
        tokens = sections[0]
    if not (shown := _number(abs(number), tokens).strip()):  # a hidden number is still the answer
        return as_text(value)
    needs_minus = number < 0 and re.search("[1-9]", shown) and not _marks_negative(tokens, sections[0])
    return f"-{shown}" if needs_minus else shown


def _section_for(number: float, sections: list[list[str]]) -> list[str]:
    """Unless they state conditions, they are for positive numbers, negative ones and zero. The last takes the rest."""
    usual = (number > 0 or (number == 0 and len(sections) == 2), number < 0, True)
    for tokens, applies in zip(sections, usual, strict=False):
        if condition := _condition(tokens):
            if _COMPARISONS[condition[1]](number, float(condition[2])):
                return tokens
        elif applies or tokens is sections[-1]:
            return tokens
    return ["General"]


def _condition(tokens: list[str]) -> re.Match[str] | None:
    return next(filter(None, map(_CONDITION.fullmatch, tokens)), None)


def _marks_negative(tokens: list[str], first: list[str]) -> bool:
    """By some text that the first section lacks, such as brackets. A colour is lost here, so it does not count."""
    own, shared = (set("".join(map(_literal, each))) for each in (tokens, first))
    marks = own - shared - set("0#?,. ")
    return bool(marks & set("-(") if _condition(first) else marks)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [section for section in sections if "@" not in section] or [["General"]]


def _serial(value: Any) -> float:
    """A date is a count of days."""
    if isinstance(value, time):
        value = datetime.combine(_DAY_ZERO, value)
    elif isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time())
    if isinstance(value, datetime):
        value -= _DAY_ZERO
    return value / timedelta(days=1) if isinstance(value, timedelta) else float(value)


def _literal(token: str) -> str:
    """Colours and padding show no text. `[$€-407]` shows its currency sign."""
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return "" if token[0] in "_*" else token.removeprefix("\\") if token[0] != '"' else token[1:-1]


def _moment(days: float, tokens: list[str]) -> str:
    seconds = round(days * 86_400, 3)
    when = _DAY_ZERO + timedelta(seconds=seconds if "0" in tokens else round(seconds))
    codes = [token.lower() for token in tokens]
    hour = (when.hour % 12 or 12) if "am/pm" in codes else when.hour
    names = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "yyyy": "%Y", "am/pm": "%p"}
    units = [code.lstrip("[")[0] for code in codes if _TIME_UNIT.match(code)]
    decimals, shown, seen = iter(f"{when.microsecond:06}"), [], 0
    for token, code in zip(tokens, codes, strict=True):
        if code != "am/pm" and not _TIME_UNIT.match(code):
            shown.append(next(decimals, "0") if token == "0" else _literal(token))
            continue
        # After hours or before seconds, `m` is minutes.
        is_minute = units[max(0, seen - 1) : seen] == ["h"] or units[seen + 1 : seen + 2] == ["s"]
        seen += code != "am/pm"
        if code in names:
            shown.append(when.strftime(names[code]))
        elif code[0] == "[":
            shown.append(f"{round(seconds) // _SECONDS_IN[code[1]]:0{len(code) - 2}}")
        else:
            month = when.minute if is_minute else when.month
            parts = {"y": when.year, "m": month, "d": when.day, "h": hour, "s": when.second}
            shown.append(f"{parts[code[0]]:0{min(len(code), 2)}}")
    return "".join(shown)


def _number(value: float, tokens: list[str]) -> str:
    places = [place for place, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(as_text(value) if token.lower() == "general" else _literal(token) for token in tokens)
    first = places[0] - (tokens[: places[0]][-1:] == ["."])
    last = places[-1] + 1
    while last < len(tokens) and (tokens[last] == "," or tokens[last].isdecimal()):
        last += 1
    body, amount = tokens[first:last], Decimal(f"{value:.15g}") * 100 ** tokens.count("%")
    if "/" in body:
        digits = _fraction(Fraction(amount), "".join(map(_literal, body)))
    elif exponent := next((token for token in body if token.lower() in ("e+", "e-")), None):
        digits = _scientific(amount, body, exponent)
    else:
        digits = _decimal(amount, body)
    return "".join([*map(_literal, tokens[:first]), digits, *map(_literal, tokens[last:])])


def _scientific(amount: Decimal, body: list[str], exponent: str) -> str:
    """With several places before the point, as in ##0.0E+0, the power is a multiple of their number."""
    mantissa, _, width = "".join(body).partition(exponent)
    before, _, after = mantissa.partition(".")
    step = len(before) or 1
    power = amount.adjusted() // step * step if amount else 0
    if round(float(amount.scaleb(-power)), len(after)) >= 10**step:
        power += step
    sign = "-" if power < 0 else "+" if exponent[1] == "+" else ""
    return f"{_decimal(amount.scaleb(-power), ['0', '.', *after])}E{sign}{abs(power):0{len(width)}}"


def _fraction(value: Fraction, code: str) -> str:
    above, _, below = code.partition("/")
    if below.isdecimal() and int(below):
        top, bottom = round(value * int(below)), int(below)
    else:
        top, bottom = value.limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    whole, top = divmod(top, bottom) if " " in above else (0, top)
    return " ".join(filter(None, [str(whole or ""), f"{top}/{bottom}" if top else ""])) or "0"


def _decimal(amount: Decimal, body: list[str]) -> str:
    while body[-1] == ",":  # each shows the number in thousands
        amount, body = amount / 1000, body[:-1]
    point = body.index(".") if "." in body else len(body)
    before, after = body[:point], [token for token in body[point:] if token in _DIGITS]
    whole, _, decimals = f"{amount.quantize(Decimal(10) ** -len(after), context=_EXACT):f}".partition(".")
    whole = whole.lstrip("0").rjust(before.count("0"), "0")
    if "," in before:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    else:  # the digits fill their places from the right, as in 000-00-0000
        filled = ""
        for token in reversed(before):
            whole, filled = (whole[:-1], whole[-1:] + filled) if token in _DIGITS else (whole, _literal(token) + filled)
        whole += filled
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return f"{whole}.{decimals}" if decimals else whole or "0"
