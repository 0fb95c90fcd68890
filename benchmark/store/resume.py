"""Decides which stored answers still count, by the fingerprint of what produced each."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..core.replies import Question
from .answers import AnswerFile, decode_prediction
from .folder import jsonable, replacing
from .prediction import Prediction

_encode = msgspec.json.Encoder(enc_hook=jsonable).encode
# The hash of the question now at a position and repeat; None where nothing is to be asked.
Wanted = Callable[[int, int], str | None]


def question_hash(question: Question, dataset_limit: int | None, code: str | None = None) -> str:
    """`code` stands for an inferencer of the user's own."""
    asked: list[Any] = [
        question.origin_prompt(),
        question.max_out_len or dataset_limit,
        question.stop,
        question.details(),
    ]
    asked += filter(None, (question.parameters, code))
    return hashlib.sha256(_encode(asked)).hexdigest()[:16]


def fingerprint(settings: str, question: str) -> str:
    return f"{settings}-{question}"


class Header(Struct, gc=False):
    """The small fields of a prediction line."""

    id: int
    uuid: str
    repeat: int | None = None
    fingerprint: str | None = None
    rejected: str | None = None
    unopened_thought: bool = False
    model: str | None = None
    finish_reason: str | None = None
    output_tokens: int | None = None
    cut_by_context: int | None = None  # the size of the context that left the reply too little room
    is_void: bool = False  # release 0.1.0 stored a reply with no content and no tokens as an answer


class _Line(Struct, gc=False):
    file: Path
    offset: int
    size: int
    header: Header | None  # None for a torn or damaged line
    ended: bool


_decode_header = msgspec.json.Decoder(Header).decode


def _lines(path: Path) -> Iterator[_Line]:
    if not path.is_file():
        return
    offset = 0
    with path.open("rb") as file:
        for text in file:
            try:
                header = _decode_header(text)
                if header.finish_reason == "stop" and not (header.output_tokens or header.model):
                    header.is_void = _is_void(decode_prediction(text))
            except (msgspec.MsgspecError, UnicodeDecodeError):
                header = None
            yield _Line(path, offset, len(text), header, text.endswith(b"\n"))
            offset += len(text)


def _is_void(line: Prediction) -> bool:
    return line.prediction == "" and not (line.reasoning or line.tool_calls or line.turns)


def has_cut_replies(answers: AnswerFile) -> bool:
    """Whether the context left some reply too little room."""
    if not answers.path.is_file():
        return False
    with answers.path.open("rb") as lines:
        return any(b'"cut_by_context":' in line for line in lines)


def index_for_scoring(
    answers: AnswerFile, wanted: Wanted, contradicts: Callable[[Prediction], bool]
) -> tuple[str | None, int]:
    """Index the answers to the present questions, in whichever row those now are, changing no file.

    Returns the key of the settings that produced them, and how many answer another prompt.
    Lines that AISBench wrote have no fingerprint: they count unless `contradicts` says otherwise.
    """
    settings, stale = None, 0
    seen: Counter[int] = Counter()
    kept: dict[tuple[int, int], _Line] = {}
    spare: list[_Line] = []
    for line in _lines(answers.path):
        if not (header := line.header):
            continue
        repeat = seen[header.id] if header.repeat is None else header.repeat
        seen[header.id] += 1
        in_range = 0 <= header.id < answers.questions and repeat < answers.repeats
        if header.fingerprint:
            settings, _, question = header.fingerprint.partition("-")
            fits = in_range and question == wanted(header.id, repeat)
        else:
            fits = in_range and not contradicts(decode_prediction(answers.raw((line.offset, line.size))))
        if fits:
            kept[header.id, repeat] = line
        else:
            spare.append(line)
            stale += in_range
            answers.unopened_thoughts |= header.unopened_thought
    moved = dict(_rematch(answers, wanted, settings or "", kept, spare))
    _index(answers, kept | moved)
    return settings, max(0, stale - len(moved))


def _index(answers: AnswerFile, kept: dict[tuple[int, int], _Line]) -> None:
    for (row, repeat), line in kept.items():
        answers.unopened_thoughts |= bool(line.header and line.header.unopened_thought)
        if row < answers.questions and repeat < answers.repeats:
            answers.index(row, repeat, line.offset, line.size)


def adopt(answers: AnswerFile, wanted: Wanted, settings: str, stands: Callable[[Header], bool]) -> Counter[str]:
    """Index the answers that this run would ask for, and move all others to `superseded/`.

    An answer follows its question to a new row, and comes back from `superseded/` when its
    settings do. Returns how many answers were newly set aside, by the key of their settings.
    `stands` says whether an answer that was given under these settings needs no new request.
    """
    kept: dict[tuple[int, int], _Line] = {}
    others: list[_Line] = []
    tidy = True

    def is_withdrawn(header: Header) -> bool:
        return (header.fingerprint or "").startswith(settings + "-") and not stands(header)

    for line in (*_lines(answers.path), *_lines(answers.superseded_path)):
        header, current = line.header, line.file == answers.path
        if header and not is_withdrawn(header) and _belongs(header, answers, wanted, settings):
            position = (header.id, header.repeat or 0)
            if current and kept.setdefault(position, line) is line:
                tidy &= line.ended
                continue
        tidy &= not current
        if header:
            others.append(line)
    spare = [line for line in others if line.header and not is_withdrawn(line.header)]
    past_the_end = [line for (row, _), line in kept.items() if row >= answers.questions]  # rows may have been deleted
    moved = dict(_rematch(answers, wanted, settings, kept, past_the_end + spare))
    taken = set(map(id, moved.values()))
    kept = {position: line for position, line in kept.items() if id(line) not in taken} | moved
    aside = [line for line in others if id(line) not in taken]
    if moved or not tidy:
        _rewrite(answers, kept, aside, others)
    _index(answers, kept)
    return Counter(
        (line.header.fingerprint or "").partition("-")[0]
        for line in aside
        if line.header and line.file == answers.path and not is_withdrawn(line.header)
    )


def _belongs(header: Header, answers: AnswerFile, wanted: Wanted, settings: str) -> bool:
    if not (header.fingerprint or "").startswith(settings + "-") or header.id < 0:
        return False
    repeat = header.repeat or 0
    if header.id >= answers.questions or repeat >= answers.repeats:
        return True  # from a larger run; it is not scored, and is checked when it is wanted again
    return header.fingerprint == fingerprint(settings, wanted(header.id, repeat) or "")


def _rematch(
    answers: AnswerFile, wanted: Wanted, settings: str, kept: dict[tuple[int, int], _Line], spare: list[_Line]
) -> Iterator[tuple[tuple[int, int], _Line]]:
    """Pair the samples that lack an answer with spare answers to the very same request."""
    pool: dict[tuple[str, int], deque[_Line]] = defaultdict(deque)
    in_use = {line.header.uuid for (row, _), line in kept.items() if line.header and row < answers.questions}
    for line in spare:
        header = line.header
        if header and header.fingerprint and header.fingerprint.startswith(settings) and header.uuid not in in_use:
            in_use.add(header.uuid)
            pool[header.fingerprint, header.repeat or 0].append(line)
    for row in range(answers.questions if pool else 0):
        for repeat in range(answers.repeats):
            if (row, repeat) not in kept:
                matches = pool.get((fingerprint(settings, wanted(row, repeat) or ""), repeat))
                if matches:
                    yield (row, repeat), matches.popleft()


def _rewrite(answers: AnswerFile, kept: dict[tuple[int, int], _Line], aside: list[_Line], others: list[_Line]) -> None:
    """A crash between the two replacements leaves an answer in both files, never in neither."""
    sources = {path: path.open("rb") for path in {line.file for line in (*kept.values(), *others)}}

    def text(line: _Line) -> bytes:
        sources[line.file].seek(line.offset)
        return sources[line.file].read(line.size) + (b"" if line.ended else b"\n")

    try:
        if any(line.file == answers.path for line in aside):
            staying = {id(line) for line in aside}
            with replacing(answers.superseded_path, durable=True) as file:
                file.writelines(text(line) for line in others if id(line) in staying or line.file != answers.path)
        with replacing(answers.path, durable=True) as file:
            for (row, _), line in kept.items():
                content = text(line)
                if line.header and line.header.id != row:
                    content = _encode(msgspec.json.decode(content) | {"id": row}) + b"\n"
                line.offset, line.size = file.tell(), len(content)
                file.write(content)
    finally:
        for source in sources.values():
            source.close()
