"""One model on one dataset: the questions to ask, and the file that takes the answers."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from time import perf_counter
from typing import Any

from msgspec import Struct, structs

from ..config.describe import source_digest
from ..config.execute import Dialect
from ..core.errors import ConfigError, RunError
from ..core.introspection import own_classes
from ..core.messages import Json, Prompt, prompt_text, stored_prompt
from ..core.replies import Question, Request, Send, Transcript
from ..core.tools import offers_tools
from ..datasets.entry import DatasetEntry
from ..models.base import require_tools
from ..models.engine.answerer import Answerer
from ..models.engine.faults import Fault
from ..models.engine.tokens_in_flight import TokensInFlight
from ..models.entry import ModelEntry
from ..openicl.icl_inferencer.icl_gen_inferencer import GenInferencer
from ..store.answers import AnswerFile
from ..store.blobs import Blobs
from ..store.folder import RunFolder
from ..store.journal import Journal, Steps
from ..store.prediction import Prediction
from ..store.resume import fingerprint, question_hash
from .bulky import aside, check_images
from .partners import Partner, routed
from .sampling import for_row, left_to_the_protocol


class Sample(Struct, gc=False):
    job: Job
    id: int
    repeat: int


class _Line(Struct, gc=False):
    """What a question puts in the line of each of its answers."""

    origin_prompt: Json
    prompt_file: str | None
    gold: object


class Job:
    """One model on one dataset."""

    answers: AnswerFile  # from `open` on

    def __init__(self, model: ModelEntry, dataset: DatasetEntry, repeats: int) -> None:
        self.model, self.dataset, self.repeats = model, dataset, repeats
        self.inferencer, self.prompter = dataset.inferencer, dataset.prompter
        self.owner, self.abbr = model.abbr, dataset.abbr  # the folder and the file of its answers
        self.size = len(dataset.dataset.test)
        self.ids: Sequence[int] = range(self.size)  # the rows to ask and to score, in rising order
        self.settings = ""  # the key of the model's settings, once the served name is known
        self.asked_name = ""  # the model's name in those settings
        self.user_model: str | None = None  # the served name of the partner that played the user
        self.partners: dict[str, Partner] = {}  # by role
        self.listeners: list[Callable[[int, int], None]] = []  # told of each new answer
        own = own_classes(type(self.inferencer))
        self._code = source_digest(type(self.inferencer)) if any("answer" in vars(base) for base in own) else None
        self._last: tuple[Question, str] | None = None
        self.bulky = False  # it has images, or prompts that are or may be long
        self._last_prepared: tuple[Question, str, _Line | None] | None = None
        self.answerer = Answerer(model.policy.same_model)  # a model's jobs come to share one
        self.use_sampling(self.protocol_sampling())

    def protocol_sampling(self) -> Any:
        return (self.dataset.cfg.get("infer_cfg") or {}).get("sampling") or {}

    def use_sampling(self, values: Any, as_they_are: bool = False) -> None:
        """Send these with every question, unless the user has set them."""
        wanted = values if as_they_are else left_to_the_protocol(values, self.model)
        self.sampling = self.model.model.usable_sampling(wanted)
        self.unsent_sampling = {key: value for key, value in wanted.items() if key not in self.sampling}
        self._last = self._last_prepared = None

    @cached_property
    def max_out_len(self) -> int | None:
        return self.model.output_limit(self.inferencer.max_out_len)

    def check(self) -> None:
        """Find what is wrong with the config before anything is sent."""
        try:
            self.inferencer.check(self.model.model)
            long = self.dataset.dataset.test.has_large_rows or self.inferencer.fits_prompts
            self.bulky = check_images(self.prompter, self.model.model) or long
            asked = self.question(0, 0)
            if asked and offers_tools(asked[0].request()):
                require_tools(self.model.model)
            others = [key for key in asked[0].parameters or () if key not in self.sampling] if asked else []
            if others and not self.model.model.takes_parameters:
                raise ConfigError(f"Its requests set `{others[0]}`, which needs a served model.")
            if asked and (system := self.prompter.system_prompt) and system not in prompt_text(asked[0].prompt):
                raise ConfigError("Its inferencer writes its own prompts, with no place for --system-prompt.")
            if too_large := [k for k in self.dataset.k if k > self.repeats]:
                k = too_large[-1]
                raise ConfigError(f"k={k} needs {k} samples a question, not {self.repeats}. Add --repeats {k}.")
        except ConfigError as error:
            raise ConfigError(f"`{self.owner}` on `{self.abbr}`: {error}") from None

    def open(self, folder: RunFolder) -> None:
        self.answers = AnswerFile(folder.file("predictions", self.owner, self.abbr, ".jsonl"), self.size, self.repeats)
        self._journal, self._stem = Journal(self.answers.path.parent / "unfinished"), self.answers.path.stem
        self.blobs = Blobs(folder)

    def question(self, id: int, repeat: int) -> tuple[Question, str] | None:
        """The question and its hash; None where there is nothing to ask."""
        if not self._last or self._last[0].id != id:
            self._last = self.render(id)
        return self._last

    def render(self, id: int) -> tuple[Question, str]:
        """A row's question and its hash. The model's output limit stays out of that: --mode eval does not know it."""
        question = self.inferencer.question(self.prompter, self.model.model, id)
        if self.sampling:
            sampling = for_row(self.sampling, self.dataset.dataset.test[id])
            question = structs.replace(question, parameters=sampling | (question.parameters or {}))
        its_hash = question_hash(question, self.inferencer.max_out_len, self._code)
        if not question.max_out_len:
            question = structs.replace(question, max_out_len=self.max_out_len)
        return question, its_hash

    def first_request(self, id: int = 0) -> Request:
        return self.render(id)[0].request()

    def wanted(self, id: int, repeat: int) -> str | None:
        return asked[1] if (asked := self.question(id, repeat)) else None

    def contradicts(self, stored: Prediction) -> bool:
        """Whether a line that another tool wrote answers another row than the one at its position."""
        row = self.dataset.dataset.test[stored.id]
        inputs = [row.get(name, "") for name in self.prompter.reader.input_columns]
        return Dialect.current.is_of_another_row(stored.origin_prompt, stored.gold, self.dataset.gold(row), inputs)

    def keep_only(self, ids: Iterable[int]) -> None:
        """Rows keep their numbers, so that stored answers fit any other choice of them."""
        self.ids = sorted(ids)

    def within(self, rows: range) -> Sequence[int]:
        return self.ids[bisect_left(self.ids, rows.start) : bisect_left(self.ids, rows.stop)]

    @property
    def total(self) -> int:
        """How many samples it is to have."""
        return len(self.ids) * self.repeats

    @property
    def stored(self) -> int:
        """How many of those have an answer."""
        if len(self.ids) == self.size:
            return self.answers.stored
        return self.total - sum(1 for _ in self.missing(self.ids))

    def samples(self, ids: Iterable[int]) -> Iterator[Sample]:
        return (Sample(self, id, n) for id in ids for n in range(self.repeats))

    def missing(self, ids: Iterable[int]) -> Iterator[Sample]:
        """In the order to ask them: those on one document together, for the server's prefix cache."""
        ids = self.dataset.dataset.test.by_document(ids) if self.bulky else ids
        return (Sample(self, id, n) for id in ids for n in range(self.repeats) if not self.answers.line(id, n))

    async def ask(self, send: Send, id: int, repeat: int) -> None:
        """Get one sample's answer, and store it."""
        if asked := self.question(id, repeat):
            await self._answer(send, *asked, None, repeat)

    async def ask_bulky(self, send: Send, id: int, repeat: int, in_flight: TokensInFlight) -> None:
        """As `ask`, once there is room for its tokens."""
        async with in_flight.turn:
            question, its_hash, line = await aside(self._prepared, id)
            await in_flight.enter(tokens := self.inferencer.expected_tokens(question))
        try:
            await self._answer(send, question, its_hash, line, repeat)
        finally:
            in_flight.leave(tokens)

    async def _answer(self, send: Send, question: Question, its_hash: str, line: _Line | None, repeat: int) -> None:
        began = perf_counter()
        if type(self.inferencer) is GenInferencer:  # one request needs no journal
            transcript = await self.inferencer.answer(send, question, repeat)
            self.store(question, its_hash, repeat, transcript, perf_counter() - began, line)
            return
        send = partial(routed, self.partners, send) if self.partners else send
        steps = Steps(
            self._journal,
            f"{self._stem}-{question.id}-{repeat}-{fingerprint(self.settings, its_hash)}",
            send,
            self.answerer.is_other,
        )
        try:
            transcript = await self.inferencer.answer(steps, question, repeat)
        except BaseException as error:
            if isinstance(error, Fault) and not steps.interrupted:
                steps.discard()  # the same replies would fail it again
            steps.write()
            raise
        self.store(question, its_hash, repeat, transcript, perf_counter() - began, line, steps.model)
        steps.discard()

    def _prepared(self, id: int) -> tuple[Question, str, _Line | None]:
        """A bulky question, with its blobs stored before it is sent. Its repeats share the work."""
        if not self._last_prepared or self._last_prepared[0].id != id:
            question, its_hash = self.render(id)
            line = None if self.inferencer.fits_prompts else self._line(question, 0)
            self._last_prepared = question, its_hash, line
        return self._last_prepared

    def _line(self, question: Question, repeat: int, fitted: Prompt | None = None) -> _Line:
        origin_prompt = stored_prompt(fitted) if fitted else question.origin_prompt()
        return _Line(*self.blobs.keep(fitted or question.prompt, origin_prompt), self.gold(question.id, repeat))

    def store(
        self,
        question: Question,
        its_hash: str,
        repeat: int,
        transcript: Transcript,
        seconds: float,
        line: _Line | None = None,
        model: str | None = None,
    ) -> None:
        """`model` is who answered the steps, of which an inferencer may have made a reply of its own."""
        if not isinstance(transcript, Transcript) or not transcript.replies:
            raise RunError(f"{type(self.inferencer).__name__}.answer must return a Transcript of at least one reply.")
        line = line or self._line(question, repeat, transcript.prompt)
        prediction = Prediction.of(
            transcript,
            data_abbr=self.abbr,
            id=question.id,
            repeat=repeat,
            origin_prompt=line.origin_prompt,
            prompt_file=line.prompt_file,
            tools=question.parameters.get("tools") if question.parameters else None,
            gold=line.gold,
            fingerprint=fingerprint(self.settings, its_hash),
            seconds=round(seconds, 4),
        )
        if model:
            prediction = structs.replace(prediction, model=model)
        notes = {name: note for reply in transcript.replies if reply.notes for name, note in reply.notes.items()}
        self.answers.append(prediction, notes)
        for listener in self.listeners:
            listener(question.id, repeat)

    def gold(self, id: int, repeat: int) -> object:
        return self.dataset.gold(self.dataset.dataset.test[id])
