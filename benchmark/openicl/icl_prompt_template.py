"""Prompt templates: a string, a dialogue, or one of those for each label."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..core.errors import ConfigError, check_keys
from ..core.grades import Row
from ..core.registry import ICL_PROMPT_TEMPLATES
from ..utils.prompt import Dialogue, Section, Turn

_SECTIONS: tuple[Section, ...] = ("begin", "round", "end")
_TURN_KEYS = ("role", "prompt", "fallback_role", "begin", "end")
_PLACEHOLDER = r"\{[^{}]+\}"
_LATEX = r"\\[A-Za-z]+(?:\{[^{}]*\})+|[\^_]\{[^{}]*\}"


class TextTemplate:
    """A string, cut at its placeholders once. Filling it in is one pass: inserted text is never read."""

    def __init__(self, text: str, ice_token: str | None = None, sep_token: str | None = None) -> None:
        if not isinstance(text, str):
            raise ConfigError(f"A prompt must be a string, not {text!r}.")
        text = text.replace(sep_token, "") if sep_token else text
        pattern = f"({re.escape(ice_token)}|{_PLACEHOLDER})" if ice_token else f"({_PLACEHOLDER})"
        self._parts = re.split(pattern, text)
        self._slots = [(i, None if part == ice_token else part[1:-1]) for i, part in enumerate(self._parts) if i % 2]
        self.takes_examples = any(name is None for _, name in self._slots)
        self.columns = {name for _, name in self._slots if name}
        self._text = text

    @property
    def placeholders(self) -> frozenset[str]:
        """The `columns` that can only be meant as such, unlike the argument in `\\boxed{x}`."""
        return frozenset(name[1:-1] for name in re.findall(_PLACEHOLDER, re.sub(_LATEX, "", self._text)))

    def fill(self, row: Row, examples: str = "") -> str:
        parts = self._parts.copy()
        for position, name in self._slots:
            if name is None:
                parts[position] = examples
            elif name in row:
                if isinstance(value := row[name], (bytes, bytearray)):
                    raise ConfigError(f"The column `{name}` holds bytes, which cannot go into a prompt as text.")
                parts[position] = str(value)
        return "".join(parts)


class _Form:
    """One string or dialogue template."""

    def __init__(self, template: Any, ice_token: str | None, sep_token: str | None) -> None:
        self.is_dialogue = isinstance(template, Mapping)
        if self.is_dialogue and (not template.get("round") or not isinstance(template["round"], (list, tuple))):
            raise ConfigError("A dialogue template needs `round`: a list of dict(role=..., prompt=...).")
        self.items: list[tuple[Turn, TextTemplate]] = []
        for section in _SECTIONS:
            items = template.get(section, []) if self.is_dialogue else ([template] if section == "round" else [])
            for item in items if isinstance(items, (list, tuple)) else [items]:
                turn = _turn(item, section)
                self.items.append((turn, TextTemplate(turn.prompt, ice_token, sep_token)))
        self.takes_examples = any(text.takes_examples for _, text in self.items)
        self.columns = {name for _, text in self.items for name in text.columns}

    def fill(self, row: Row, examples: Dialogue, as_example: bool) -> Dialogue:
        turns: list[Turn] = []
        for turn, text in self.items:
            if as_example and turn.section != "round":
                continue
            section: Section = "example" if as_example else turn.section
            if isinstance(examples, str) or not text.takes_examples:
                prompt = text.fill(row, examples if isinstance(examples, str) else "")
                turns.append(Turn(turn.role, prompt, section, turn.fallback_role, turn.begin, turn.end))
            elif turn.role is None and self.is_dialogue:
                before, _, after = text.fill(row, "\0").partition("\0")
                turns += ([Turn(None, before, section)] if before else []) + examples
                if after:
                    turns.append(Turn(None, after, section))
            else:
                raise ConfigError("Dialogue examples need the `ice_token` as a bare string, such as in `begin`.")
        return turns if self.is_dialogue else turns[0].prompt


def _turn(item: Any, section: Section) -> Turn:
    if not isinstance(item, Mapping):
        return Turn(None, item, section)
    check_keys(item, _TURN_KEYS, "a dialogue turn")
    if "role" not in item:
        raise ConfigError("Each turn of a dialogue needs a `role`: HUMAN, BOT or SYSTEM.")
    return Turn(**{"prompt": "", **item}, section=section)


class BasePromptTemplate:
    takes_examples = False
    columns: frozenset[str] = frozenset()  # all that it has in braces, where known
    placeholders: frozenset[str] | None = None  # as `TextTemplate.placeholders`; None where they are not known
    hides_gold = True  # the output column is blanked in the question
    may_show_images = False  # then every row is rendered before the first request, to check them

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        raise NotImplementedError

    def render_example(self, row: Row, label: Any = None) -> Dialogue:
        return self.render(row, label=label)

    def request_fields(self, row: Row) -> dict[str, Any] | None:
        """Fields of this row's request, such as `response_format`."""
        return None

    @property
    def labels(self) -> list[Any]:
        return []


@ICL_PROMPT_TEMPLATES.register_module()
class PromptTemplate(BasePromptTemplate):
    def __init__(self, template: Any, ice_token: str | None = None, sep_token: str | None = None) -> None:
        self.template, self.ice_token, self.sep_token = template, ice_token, sep_token
        self._by_label = isinstance(template, Mapping) and not set(template) <= set(_SECTIONS)
        if self._by_label and "round" in template:
            check_keys(template, _SECTIONS, "a dialogue template")
        forms = template if self._by_label else {None: template}
        self._forms = {label: _Form(form, ice_token, sep_token) for label, form in forms.items()}
        self._first = next(iter(self._forms.values()))
        self.columns = frozenset(name for form in self._forms.values() for name in form.columns)
        texts = (text for form in self._forms.values() for _, text in form.items)
        self.placeholders = frozenset(name for text in texts for name in text.placeholders)
        self.takes_examples = all(form.takes_examples for form in self._forms.values())
        if ice_token and not all(form.takes_examples or form.is_dialogue for form in self._forms.values()):
            raise ConfigError(f"The template does not contain its `ice_token`, {ice_token}.")

    @property
    def labels(self) -> list[Any]:
        return list(self._forms) if self._by_label else []

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        """With no label, the first entry of a label template is used."""
        return self._form(label).fill(row, examples, as_example=False)

    def render_example(self, row: Row, label: Any = None) -> Dialogue:
        return self._form(label).fill(row, "", as_example=True)

    def _form(self, label: Any) -> _Form:
        if label is None or not self._by_label:
            return self._first
        if label not in self._forms:
            raise ConfigError(f"The template has no entry for the label {label!r}, only for {self.labels}.")
        return self._forms[label]


@ICL_PROMPT_TEMPLATES.register_module()
class MultiTurnPromptTemplate(PromptTemplate):
    """Repeats `round` for each pair of the list columns `question` and `answer`."""

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        questions, answers = row["question"], row.get("answer") or []
        turns: list[Turn] = []
        for position, question in enumerate(questions):
            answer = answers[position] if position < len(answers) else ""
            filled = super().render(row | {"question": question, "answer": answer}, examples)
            if isinstance(filled, str):
                raise ConfigError("MultiTurnPromptTemplate needs a dialogue template.")
            first, last = position == 0, position == len(questions) - 1
            turns += [t for t in filled if t.section == "round" or (last if t.section == "end" else first)]
        return turns
