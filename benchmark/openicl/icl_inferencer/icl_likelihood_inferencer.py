"""Multiple choice by likelihood: nothing is generated, and the likeliest option is the prediction."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from msgspec import Struct

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.messages import Json, Prompt, prompt_text
from ...core.registry import ICL_INFERENCERS
from ...core.replies import Likelihood, Question, Reply, Request, Send, Transcript, Usage
from ...models.base import Model
from ...models.formatting import Formatter
from ..icl_prompt_template import TextTemplate
from ..prompter import Prompter
from .icl_base_inferencer import BaseInferencer

_NORMALIZATIONS = (None, "characters", "tokens")
_PLAIN = Formatter(chat=False)


class _Option(Struct, frozen=True, array_like=True):
    """`context` and `continuation` are what follows the question's `prompt`, which all options share."""

    label: Any
    context: str
    continuation: str


class _Options(Question, frozen=True, kw_only=True):
    """`prompt` is the text that the contexts of all options begin with."""

    options: list[_Option]
    rule: tuple[str, str | None]  # the inferencer and its normalization
    whole_texts: bool  # every token is scored, not only the continuation's

    def requests(self) -> list[tuple[Request, list[_Option]]]:
        """One for each context, with the options that it scores."""
        shared = prompt_text(self.prompt)
        if self.whole_texts:
            return [(Request("", continuations=tuple(shared + each.context for each in self.options)), self.options)]
        by_context: dict[str, list[_Option]] = {}
        for option in self.options:
            by_context.setdefault(option.context, []).append(option)
        return [
            (Request(shared + context, continuations=tuple(each.continuation for each in options)), options)
            for context, options in by_context.items()
        ]

    def request(self, repeat: int = 0, prompt: Prompt | None = None) -> Request:
        return self.requests()[0][0]

    def details(self) -> Json:
        return {"options": self.options, "by": self.rule}


class _LikelihoodInferencer(BaseInferencer):
    mode = "ppl"
    normalize: str | None
    scores_whole_texts = False

    def __init__(self, labels: Sequence[Any] | None = None, **keys: Any) -> None:
        super().__init__(**keys)
        self.labels = list(labels or ())

    def check(self, model: Model) -> None:
        if not model.scores_text:
            raise ConfigError(
                "Likelihood scoring needs the log-probabilities of a text, which this model class cannot give. "
                "Use vllm_api_general or a local model such as hf_base_model, or take the dataset's `gen` config."
            )

    def options(self, prompter: Prompter, model: Model, position: int) -> list[_Option]:
        """Each with its whole context."""
        raise NotImplementedError

    def text(self, prompter: Prompter, model: Model, position: int, row: Row, label: Any) -> str:
        """A chat template is never applied: the published scores are of plain text."""
        formatter = _PLAIN if model.chat else model.formatter
        return str(formatter.format(prompter.dialogue(position, row, label), generate=label is None))

    def whole_texts(self, prompter: Prompter, model: Model, position: int) -> dict[Any, str]:
        if len(prompter.template.labels) < 2:
            raise ConfigError(f"{type(self).__name__} needs a template for each label: dict(A=..., B=...).")
        row, labels = prompter.row(position), self.labels or prompter.template.labels
        return {label: self.text(prompter, model, position, row, label) for label in labels}

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        options = self.options(prompter, model, position)
        gold = prompter.row(position).get(prompter.reader.output_column or "")
        if position == 0 and gold not in (None, "") and str(gold) not in (known := [str(o.label) for o in options]):
            raise ConfigError(f"The first row's answer is {gold!r}, but the labels are {', '.join(known)}.")
        shared = os.path.commonprefix([option.context for option in options])  # noqa: RUF071 (texts, not paths)
        rest = [_Option(option.label, option.context[len(shared) :], option.continuation) for option in options]
        rule = (type(self).__name__, self.normalize)
        return _Options(position, shared, options=rest, rule=rule, whole_texts=self.scores_whole_texts)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, _Options)
        found: dict[Any, Likelihood] = {}
        usage = Usage(output_tokens=0)
        for request, asked in question.requests():
            reply = await send(request)
            if reply.rejected:
                return Transcript([reply])
            found |= zip((option.label for option in asked), reply.likelihoods, strict=True)
            usage += Usage(reply.usage.input_tokens or None)
        scores = {option.label: self._score(option, found[option.label]) for option in question.options}
        best = max(scores, key=scores.__getitem__)
        chosen = Reply(answer=best if found[best].tokens else None, usage=usage, notes=reply.notes).with_notes(
            options=[option.context + option.continuation for option in question.options],
            loglikelihoods=[found[label].logprob if found[label].tokens else None for label in scores],
            token_counts=[found[label].tokens for label in scores],
            ppl_list=[{"label": label, "ppl": -score} for label, score in scores.items()],
        )
        return Transcript([chosen])

    def _score(self, option: _Option, found: Likelihood) -> float:
        characters = len(option.continuation.removeprefix(" "))
        divisor = {None: 1, "tokens": found.tokens, "characters": characters}[self.normalize]
        return found.logprob / divisor if found.tokens and divisor else -math.inf  # an empty option would always win


@ICL_INFERENCERS.register_module()
class PPLInferencer(_LikelihoodInferencer):
    """AISBench's rule: a whole text for each label, and the lowest mean negative log-probability wins."""

    normalize = "tokens"
    scores_whole_texts = True

    def options(self, prompter: Prompter, model: Model, position: int) -> list[_Option]:
        return [_Option(label, text, "") for label, text in self.whole_texts(prompter, model, position).items()]


@ICL_INFERENCERS.register_module()
class LLInferencer(_LikelihoodInferencer):
    """The option whose continuation is likeliest after the prompt wins.

    `continuations` maps each label to a template, or names a list column, whose items follow a space and are
    labelled A, B, and so on. Without it, each label has a whole text that ends with the row's `cont` column,
    as in OpenCompass. `normalize` divides by the continuation's `characters` or `tokens`.
    """

    def __init__(
        self, continuations: Mapping[Any, str] | str | None = None, normalize: str | None = None, **keys: Any
    ) -> None:
        super().__init__(**keys)
        if normalize not in _NORMALIZATIONS:
            raise ConfigError(f"`normalize` must be None, 'characters' or 'tokens', not {normalize!r}.")
        if not isinstance(continuations, (Mapping, str, type(None))):
            raise ConfigError("`continuations` must be a dict from label to text, or the name of a list column.")
        self.normalize = normalize
        self._column = continuations if isinstance(continuations, str) else None
        self._templates = (
            {k: TextTemplate(v) for k, v in continuations.items()} if isinstance(continuations, Mapping) else {}
        )

    def options(self, prompter: Prompter, model: Model, position: int) -> list[_Option]:
        row = prompter.row(position)
        if self._column:
            if not (isinstance(items := row.get(self._column), (list, tuple)) and items):
                raise ConfigError(f"Row {position} of {prompter.abbr}: `{self._column}` is not a list of options.")
            if len(items) > len(labels := self.labels or ascii_uppercase):
                raise ConfigError(f"Row {position} of {prompter.abbr} has {len(items)} options: give more `labels`.")
            continuations = {label: f" {item}" for label, item in zip(labels, items, strict=False)}
        elif self._templates:
            continuations = {label: template.fill(row) for label, template in self._templates.items()}
        else:
            return self._ending_in_cont(self.whole_texts(prompter, model, position), row)
        if gold := prompter.reader.output_column:
            row[gold] = ""
        context = self.text(prompter, model, position, row, None)
        return [_Option(label, context, continuation) for label, continuation in continuations.items()]

    def _ending_in_cont(self, texts: dict[Any, str], row: Row) -> list[_Option]:
        if not (isinstance(ending := row.get("cont"), str) and all(ending in text for text in texts.values())):
            raise ConfigError("LLInferencer needs `continuations`, or a column `cont` that ends each label's text.")
        cuts = {label: text.rindex(ending) for label, text in texts.items()}
        return [_Option(label, texts[label][:cut], texts[label][cut:]) for label, cut in cuts.items()]
