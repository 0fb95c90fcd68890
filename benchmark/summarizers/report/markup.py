"""A model's Markdown and LaTeX as HTML and MathML, which load nothing, run nothing and are quick to lay out."""

from __future__ import annotations

import html
import re
from functools import lru_cache
from itertools import accumulate

from cmarkgfm.cmark import Options, markdown_to_html_with_extensions  # type: ignore[import-untyped]
from math_core import LatexError, LatexToMathML

_LONGEST_FORMULA = 3_000
_LONGEST_MARK = 300
_DEEPEST, _MOST_TAGS = 40, 200_000  # past these a browser is slow

# No formula may hold its own opening, so a text of nothing but openings is still read in one pass.
# Each kind begins with a plain character, which lets the search skip to it.
_CODE_OR_FORMULA = re.compile(
    r"""` (?P<code> ``.*?(?:```|\Z) | [^`\n]+` )
    | \\(?<!\\\\)\[ (?P<display_brackets> [^\\]* (?:\\[^\[\]][^\\]*)* ) \\\]
    | \\(?<!\\\\)\( (?P<brackets> [^\\]* (?:\\[^()][^\\]*)* ) \\\)
    | \$\$ (?P<display_dollars> [^$]+ ) \$\$
    | \$(?<!\\\$) (?P<dollars> (?!\s)[^$\n]*[^\s$\\] | [ ][^$\n]+[ ] ) \$(?!\d)
    | \\begin\{ (?P<display_bare> (?:align|equation|gather) (?:(?!\\begin\{[aeg]).)+? \\end\{[aeg]\w+\*?\} )
    | \\boxed\{ (?P<bare> (?:[^{}]|\{[^{}]*\})+ \} )""",
    re.VERBOSE | re.DOTALL,
)
_MARKDOWN = re.compile(r"\*\*|`|^#{1,6} |^\|", re.MULTILINE)
_PRODUCT = re.compile(r"\*(?<=[A-Za-z0-9)]\*)(?=[A-Za-z0-9(])")  # 2*3*4 is no emphasis
_DEFINITION = re.compile(r"\\(?:[a-z]*command|[gex]?def|let|Declare[A-Za-z]*)(?![A-Za-z])")
_TAG = re.compile(r"<(/?)[^<>]*(?<!/)>")

# Private characters stand in for what Markdown must not see. With no "<" or "[", it finds no HTML, link or image.
_FORMULA, _BEGIN, _END, _STAR = "\ue000\ue001\ue002\ue003"
_LITERAL = {"<": "\ue004", "[": "\ue005", "&": "\ue006"}
_RESTORED = {_BEGIN: "<mark>", _END: "</mark>", _STAR: "*"} | {own: html.escape(c) for c, own in _LITERAL.items()}
_PRIVATE = re.compile("[\0\ue000-\ue006]")

_converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True, max_expansions=100)


def render(text: str, answer: tuple[int, int] | None = None) -> str | None:
    """HTML in which the span `answer` is marked. None for a text that is best shown as it is."""
    if _PRIVATE.search(text):
        return None
    if answer and answer[1] - answer[0] <= _LONGEST_MARK and "\n" not in (marked := text[slice(*answer)]):
        text = f"{text[: answer[0]]}{_BEGIN}{marked}{_END}{text[answer[1] :]}"
    typeset: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match.lastgroup == "code":
            return match[0]
        formula = _mathml(match) or html.escape(_unmarked(match[0]))
        typeset.append(f"<mark>{formula}</mark>" if _BEGIN in match[0] or _END in match[0] else formula)
        return f"{_FORMULA}{len(typeset) - 1}{_FORMULA}"

    text = _CODE_OR_FORMULA.sub(set_aside, text)
    if not typeset and not _MARKDOWN.search(text):
        return None
    text = _replaced(_PRODUCT.sub(_STAR, text), _LITERAL)
    page: str = markdown_to_html_with_extensions(text, Options.CMARK_OPT_HARDBREAKS, ["table"])
    if page.count("<") + sum(formula.count("<") for formula in typeset) > _MOST_TAGS or _is_deep(page):
        return None
    pieces = _replaced(page, _RESTORED).split(_FORMULA)
    pieces[1::2] = [typeset[int(place)] for place in pieces[1::2]]
    return "".join(pieces)


def formulas(text: str) -> dict[str, str]:
    """The MathML of each formula, by its source. A prompt keeps its own layout, and gets only these."""
    matches = (match for match in _CODE_OR_FORMULA.finditer(text) if match.lastgroup != "code")
    return {match[0]: mathml for match in matches if (mathml := _mathml(match))}


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def _unmarked(text: str) -> str:
    return text.replace(_BEGIN, "").replace(_END, "")


def _is_deep(markup: str) -> bool:
    if markup.count("</") <= _DEEPEST:
        return False
    return max(accumulate(-1 if closes else 1 for closes in _TAG.findall(markup))) > _DEEPEST


def _mathml(match: re.Match[str]) -> str | None:
    kind = match.lastgroup or ""
    latex = match[0] if kind.endswith("bare") else match[kind]
    return _convert(latex, kind.startswith("display")) if len(latex) <= _LONGEST_FORMULA else None


@lru_cache(maxsize=4096)
def _convert(latex: str, display: bool) -> str | None:
    """A formula that defines a macro is not converted: one can double its argument at each expansion."""
    latex = _unmarked(latex)
    if not latex.strip() or _DEFINITION.search(latex):
        return None
    # math-core takes \tag only in a numbered equation, and prints the length of \\[2pt].
    latex = re.sub(r"\\tag\*?\{([^{}]*)\}", r"\\qquad(\1)", latex)
    latex = re.sub(r"(?<=\\\\)\[-?[\d.]+\w\w\]", "", latex)
    try:
        mathml = _converter.convert_with_local_state(latex, displaystyle=display)
    except LatexError:
        return None
    return None if _is_deep(mathml) else mathml
