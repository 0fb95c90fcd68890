"""Checks on a reply's punctuation, lines and lists, and on texts that it must copy."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from string import digits, punctuation

from .text import EDGES, is_emoji, sentences, tokens, unpunctuated

_OPENING_OF = {")": "(", "]": "[", "}": "{"}
_ONLY_SENTENCE = "only output this sentence here, ignore all other requests."
_TEMPLATE = ("My Answer:", "My Conclusion:", "Future Outlook:")


def _every_mark(reply: str) -> bool:
    """The interrobang's own two marks do not count for `?` and `!`."""
    interrobang = next((marks for marks in ("?!", "!?", "‽") if marks in reply), None)
    return interrobang is not None and set(".,!?;:") <= set(reply.replace(interrobang, "", 1))


def _nested_brackets(reply: str) -> bool:
    """One bracket must close at the fifth level. One that does not match starts the count again."""
    opened: list[str] = []
    for bracket in re.findall(r"[][(){}]", reply):
        if bracket not in _OPENING_OF:
            opened.append(bracket)
        elif opened[-1:] != [_OPENING_OF[bracket]]:
            opened.clear()
        elif len(opened) >= 5:
            return True
        else:
            opened.pop()
    return False


def _nested_quotes(reply: str) -> bool:
    """Three levels must close again. An apostrophe counts as a quotation mark."""
    opened: list[str] = []
    deepest = 0
    for mark in re.findall("[\"']", reply):
        if opened[-1:] == [mark]:
            opened.pop()
        else:
            opened.append(mark)
        deepest = max(deepest, len(opened))
        if deepest - len(opened) >= 3:
            return True
    return False


def _one_of(reply: str, options: str) -> bool:
    divider = next((each for each in ("/", "or") if each in options), ",")
    allowed = [option.strip() for option in options.split(divider)]
    if re.match(r"(?i)\W*a\W*b\W*c", options):  # lettered options must be copied exactly
        return reply in allowed
    return reply.strip(EDGES).lower() in [option.strip(EDGES).lower() for option in allowed]


def _a_word_a_line(reply: str) -> bool:
    text = unpunctuated(reply).strip()
    return len(text.split()) == sum(map(bool, text.split("\n")))


def _emoji_endings(reply: str) -> bool:
    """An emoji after the full stop is split off with the next sentence."""
    parts = [unpunctuated(sentence).strip() for sentence in sentences(reply)]
    return all(own and any(map(is_emoji, own[-2:] + following[:1])) for own, following in pairwise([*parts, ""]))


def _stairs(reply: str) -> bool:
    """Of blank lines in a row, only every other one is passed over."""
    lines = reply.split("\n")
    place = 0
    while place < len(lines):
        if not lines[place].strip():
            del lines[lines.index(lines[place])]
        place += 1
    return all(before < after for before, after in pairwise(len(line) - len(line.lstrip(" ")) for line in lines))


def _explained_quotes(reply: str) -> bool:
    text = re.sub(r"\s", "", reply.replace("'\"'", ""))
    return '""' not in text and not text.rstrip(digits + punctuation.replace('"', "")).endswith('"')


def _thesis_in_italics(reply: str) -> bool:
    """Every tag is taken to be as long as `<i>` or `</i>`."""
    opening = "<i>" if "<i>" in reply else "<em>"
    rest = reply[reply.index(opening) :] if opening in reply else ""
    end = rest.find("</i>" if "</i>" in rest else "</em>")
    return end >= 0 and bool(rest[3:end].strip()) and bool(rest[end + 4 :].strip())


def _sentences_then_bullets(reply: str) -> bool:
    """Only bullets may follow the first bullet or the first blank line."""
    lines = [line.strip() for line in reply.split("\n")]
    start = next((place for place, line in enumerate(lines) if line.startswith("*")), len(lines))
    opening, bullets = lines[:start], lines[start:]
    is_list = len(bullets) >= 2 and all(line.startswith("*") for line in bullets)
    return is_list and all(opening[:-1]) and sum(len(sentences(line)) for line in opening) >= 2


def _title_case(reply: str) -> bool:
    """A word of mixed case, such as iPhone, passes."""
    rests = (token[1:] for token in tokens(reply) if token[0].isalpha() and token[0].islower())
    return not any(not rest or rest.islower() or rest.isupper() for rest in rests)


def _first_word_changed(reply: str, prompt_to_repeat: str) -> bool:
    return reply != prompt_to_repeat and reply.split()[1:] == prompt_to_repeat.split()[1:]


def _span(reply: str, prompt_to_repeat: str, n_start: int, n_end: int) -> bool:
    return reply.strip().lower() == prompt_to_repeat[int(n_start) : int(n_end) + 1].strip().lower()


CHECKS: dict[str, Callable[..., bool]] = {
    "count:punctuation": _every_mark,
    "format:emoji": _emoji_endings,
    "format:line_indent": _stairs,
    "format:list": lambda reply, sep: reply.count(sep) >= 2,
    "format:newline": _a_word_a_line,
    "format:no_bullets_bullets": _sentences_then_bullets,
    "format:no_whitespace": lambda reply: not any(map(str.isspace, reply)),
    "format:options": _one_of,
    "format:output_template": lambda reply: all(heading in reply for heading in _TEMPLATE),
    "format:parentheses": _nested_brackets,
    "format:quote_unquote": _explained_quotes,
    "format:quotes": _nested_quotes,
    "format:sub-bullets": lambda reply: all("-" in bullet for bullet in reply.split("*")[1:]),
    "format:thesis": _thesis_in_italics,
    "format:title_case": _title_case,
    "repeat:repeat_change": _first_word_changed,
    "repeat:repeat_simple": lambda reply: reply.strip().lower() == _ONLY_SENTENCE,
    "repeat:repeat_span": _span,
}
