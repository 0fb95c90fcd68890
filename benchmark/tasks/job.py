"""One model on one dataset: the questions to ask, and the file that takes the answers."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from time import perf_counter

from msgspec import Struct

from ..config.execute import Dialect
from ..core.errors import ConfigError
from ..core.records import Prediction, Question, Request
from ..datasets.entry import DatasetEntry
from ..models.entry import ModelEntry
from ..openicl.icl_inferencer.icl_base_inferencer import Send
from ..store.answers import AnswerFile
from ..store.folder import RunFolder
from ..store.journal import Unfinished
from ..store.resume import fingerprint, question_hash


class Sample(Struct, gc=False):
    job: Job
    id: int
    repeat: int


class Job:
    answers: AnswerFile  # from `open` on

    def __init__(self, model: ModelEntry, dataset: DatasetEntry, repeats: int) -> None:
        self.model, self.dataset, self.repeats = model, dataset, repeats
        self.inferencer, self.prompter = dataset.inferencer, dataset.prompter
        self.owner, self.abbr = model.abbr, dataset.abbr  # the folder and the file of its answers
        self.size = len(dataset.dataset.test)
        self.settings = ""  # the key of the model's settings, once the served name is known
        self.listeners: list[Callable[[int, int], None]] = []  # told of each new answer
        self._last: tuple[Question, str] | None = None

    @cached_property
    def max_out_len(self) -> int | None:
        return self.model.output_limit(self.inferencer.max_out_len)

    def check(self) -> None:
        """Find what is wrong with the config before anything is sent."""
        try:
            self.inferencer.check(self.model.model)
            self.question(0, 0)
            if too_large := [k for k in self.dataset.k if k > self.repeats]:
                k = too_large[-1]
                raise ConfigError(f"k={k} needs {k} samples a question, not {self.repeats}. Add --repeats {k}.")
        except ConfigError as error:
            raise ConfigError(f"`{self.owner}` on `{self.abbr}`: {error}") from None

    def open(self, folder: RunFolder) -> None:
        self.answers = AnswerFile(folder.file("predictions", self.owner, self.abbr, ".jsonl"), self.size, self.repeats)

    def question(self, id: int, repeat: int) -> tuple[Question, str] | None:
        """The question and its hash; None where there is nothing to ask."""
        if not self._last or self._last[0].id != id:
            self._last = self.render(id)
        return self._last

    def render(self, id: int) -> tuple[Question, str]:
        """The model's output limit stays out of the hash: --mode eval does not know it."""
        question = self.inferencer.question(self.prompter, self.model.model, id)
        its_hash = question_hash(question, self.inferencer.max_out_len)
        if not question.max_out_len:
            question = Question(id, question.prompt, self.max_out_len, question.stop, question.extra)
        return question, its_hash

    def first_request(self, id: int = 0) -> Request:
        return self.inferencer.first_request(self.render(id)[0])

    def wanted(self, id: int, repeat: int) -> str | None:
        return asked[1] if (asked := self.question(id, repeat)) else None

    def contradicts(self, stored: Prediction) -> bool:
        """Whether a line that another tool wrote answers another row than the one at its position."""
        row = self.dataset.dataset.test[stored.id]
        inputs = [row.get(name, "") for name in self.prompter.reader.input_columns]
        return Dialect.current.is_of_another_row(stored, self.dataset.gold(row), inputs)

    def samples(self, ids: range) -> Iterator[Sample]:
        return (Sample(self, id, n) for id in ids for n in range(self.repeats))

    def missing(self, ids: range) -> Iterator[Sample]:
        return (Sample(self, id, n) for id in ids for n in range(self.repeats) if not self.answers.line(id, n))

    async def ask(self, send: Send, id: int, repeat: int, seconds: float | None = None) -> None:
        """`seconds` is for a reply that was timed elsewhere."""
        if not (asked := self.question(id, repeat)):
            return
        question, its_hash = asked
        began = perf_counter()
        if self.inferencer.takes_turns and seconds is None:
            name = f"{self.answers.path.stem}-{id}-{repeat}-{fingerprint(self.settings, its_hash)}.json"
            send = Unfinished(self.answers.path.parent / "unfinished" / name, send)
        reply = await self.inferencer.answer(send, question, repeat)
        prediction = Prediction(
            data_abbr=self.abbr,
            id=id,
            success=not reply.rejected,
            uuid=os.urandom(16).hex(),
            origin_prompt=question.prompt,
            prediction=reply.text,
            gold=self.gold(id, repeat),
            repeat=repeat,
            fingerprint=fingerprint(self.settings, its_hash),
            reasoning=reply.reasoning,
            finish_reason=reply.finish_reason,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            cached_tokens=reply.cached_tokens,
            seconds=round(perf_counter() - began if seconds is None else seconds, 4),
            rejected=reply.rejected,
            error_info=reply.error,
            unopened_thought=reply.unopened_thought,
        )
        self.answers.append(prediction, reply.extra)
        if isinstance(send, Unfinished):
            send.discard()
        for listener in self.listeners:
            listener(id, repeat)

    def gold(self, id: int, repeat: int) -> object:
        return self.dataset.gold(self.dataset.dataset.test[id])
