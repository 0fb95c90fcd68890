"""Postprocessors for a dataset's `pred_postprocessor`.

Those that name a position, such as "first capital", keep that rule exactly. A run counts the replies that they
read otherwise than our extractor.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from string import ascii_uppercase

from ...core.grades import Row
from ...core.registry import TEXT_POSTPROCESSORS
from ...grading.choice import extract_choice
from ...grading.extracted import Extracted, published_rule
from ...grading.libraries import chinese_words
from ...grading.options import extract_option, row_options
from ...grading.overlap import without_punctuation

__all__ = [
    "first_capital_postprocess",
    "first_capital_postprocess_multi",
    "first_number_postprocess",
    "first_option_postprocess",
    "first_option_postprocess_v1",
    "general_cn_postprocess",
    "general_postprocess",
    "last_capital_postprocess",
    "last_option_postprocess",
    "match_answer_pattern",
    "multiple_select_postprocess",
    "xml_tag_postprocessor",
]


def _any_choice(text: str) -> str:
    return extract_choice(text, ascii_uppercase[:10])


def _character(text: str, places: Iterable[int], wanted: Callable[[str], bool], rule: str) -> str:
    for place in places:
        if wanted(text[place]):
            # A reply that was cut off may have stopped anywhere, so its last letter declares nothing.
            return Extracted(text[place], rule, (place, place + 1), stated=rule.startswith("first"))
    return ""


@TEXT_POSTPROCESSORS.register_module(["first_option_postprocess", "first_option_postprocess_v1"])
def first_option_postprocess(text: str, options: str, cushion: bool = True, row: Row | None = None) -> str:
    """Our choice extractor, which also knows the `row`'s options by their text. `cushion` is accepted and unused."""
    return extract_option(text, options, row_options(row or {}))


first_option_postprocess_v1 = first_option_postprocess


@TEXT_POSTPROCESSORS.register_module()
@published_rule(second_opinion=_any_choice)
def last_option_postprocess(text: str, options: str) -> str:
    return _character(text, reversed(range(len(text))), options.__contains__, "last option letter")


@TEXT_POSTPROCESSORS.register_module(["first-capital", "first_capital_postprocess"])
@published_rule(second_opinion=_any_choice)
def first_capital_postprocess(text: str) -> str:
    return _character(text, range(len(text)), str.isupper, "first capital")


@TEXT_POSTPROCESSORS.register_module(["last-capital", "last_capital_postprocess"])
@published_rule(second_opinion=_any_choice)
def last_capital_postprocess(text: str) -> str:
    return _character(text, reversed(range(len(text))), str.isupper, "last capital")


@TEXT_POSTPROCESSORS.register_module(["first-capital-multi", "first_capital_postprocess_multi"])
def first_capital_postprocess_multi(text: str) -> str:
    match = re.search("[A-D]+", text)
    return Extracted(match[0], "first capitals", match.span()) if match else ""


@TEXT_POSTPROCESSORS.register_module(["multiple-select", "multiple_select_postprocess"])
def multiple_select_postprocess(text: str) -> str:
    return "".join(sorted(filter(str.isupper, set(text))))


@TEXT_POSTPROCESSORS.register_module()
def match_answer_pattern(text: str, answer_pattern: str) -> str:
    """Group 1 of the first match; the whole match if the pattern has no group."""
    if not (match := re.search(answer_pattern, text)):
        return ""
    group = min(1, match.re.groups)
    return Extracted(match[group], "pattern", match.span(group)) if match[group] else ""


@TEXT_POSTPROCESSORS.register_module(["general", "general_postprocess"])
def general_postprocess(text: str) -> str:
    """The first clause, without punctuation and articles."""
    words = without_punctuation(re.split("[\n.,]", str(text).lstrip(), maxsplit=1)[0]).split()
    return " ".join([word for word in words if word.lower() not in ("a", "an", "the")] or words)


@TEXT_POSTPROCESSORS.register_module(["general_cn", "general_cn_postprocess"])
def general_cn_postprocess(text: str) -> str:
    return " ".join(chinese_words(text))


@TEXT_POSTPROCESSORS.register_module()
def first_number_postprocess(text: str) -> float | None:
    match = re.search(r"-?(?:\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|\.\d+)", text)
    return float(match[0].replace(",", "")) if match else None


@TEXT_POSTPROCESSORS.register_module(["specific-xml-tag", "xml_tag_postprocessor"])
def xml_tag_postprocessor(text: str, tag: str) -> str:
    """The content of the last such element. `tag` is written with or without its angle brackets."""
    name = tag.strip("<>")
    end = text.rfind(f"</{name}>")
    if end < 0 or (start := text.rfind(f"<{name}>", 0, end)) < 0:
        return "NO ANSWER FOUND"
    start += len(name) + 2
    return Extracted(text[start:end].strip(), "tag", (start, end))
