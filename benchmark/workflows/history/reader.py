"""A run folder, read from Python."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, structs

from ...config.options.run import DEFAULT_WORK_DIR
from ...core.decision import Decision
from ...core.errors import ConfigError
from ...core.grades import Outcome, Result
from ...core.messages import Json, Message, ToolCall
from ...store.answers import AnswerFile, decode_prediction
from ...store.finding import Kind, find_run, run_folders
from ...store.folder import RunFolder
from ...store.grades import read_sample_scores
from ...store.manifest import Manifest
from ...store.summaries import StoredSummary
from .scores import Score, accuracy_scores, check_scores, load_scores, served_name

T = TypeVar("T")
_KINDS: dict[str, Kind] = {"perf": "load", "check": "check"}


class Sample(Struct, frozen=True, kw_only=True):
    """One question, asked once. One that failed has no prompt or reply."""

    model: str
    dataset: str
    id: int
    repeat: int
    question: str  # a hash of the row, the same in every run
    outcome: Outcome
    score: float | None  # from 0 to 1
    answer: str | None  # as it was extracted
    gold: str | None
    rule: str | None
    note: str | None
    category: str | None
    prompt: Json = None  # as in `origin_prompt`: a large one has only its two ends
    reply: Json = None
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    messages: list[Message] = []  # of an episode
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None


_OF_THE_GRADE = ("id", "repeat", "question", "outcome", "score", "answer", "gold", "rule", "note", "category")
_OF_THE_LINE = ("reasoning", "tool_calls", "messages", "finish_reason", "input_tokens", "output_tokens", "seconds")


def read_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, UnicodeError, msgspec.MsgspecError) as error:
        raise ConfigError(f"Cannot read {path}: {error}. Copy it again, or delete it.") from None


def moment(stamp: str) -> datetime:
    """Raises `ValueError` for a name that is no stamp."""
    return datetime.fromisoformat(f"{stamp[:4]}-{stamp[4:6]}-{stamp[6:8]}T{stamp[9:11]}:{stamp[11:13]}:{stamp[13:15]}")


class Run:
    """A stored run, as its last summary left it. Nothing here writes to the folder."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder, self._manifest = folder, Manifest.read(folder)
        self._summaries = sorted(folder.root.glob("summary/summary_*.json"), reverse=True)
        self._last = read_json(self._summaries[0], StoredSummary) if self._summaries else StoredSummary(complete=False)
        invocations = self._manifest.invocations
        self.folder: Path = folder.root
        self.tags: dict[str, str] = self._manifest.tags
        self.kind: Kind = _KINDS.get(invocations[0].options.get("mode", ""), "accuracy") if invocations else "accuracy"
        self.decision: Decision | None = self._last.verdict.decision  # of its gate, its checks or its SLO
        self.conclusion: str = self._last.verdict.conclusion

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def started(self) -> datetime:
        """In the local time of the machine that ran it."""
        invocations = self._manifest.invocations
        try:
            return moment(invocations[0].stamp if invocations else self.folder.name)
        except ValueError:
            return datetime.fromtimestamp(int(self.folder.stat().st_mtime))

    @property
    def complete(self) -> bool:
        """False too where a later command on the folder ended without a summary that it was to write."""
        if self._manifest.invocations and self._manifest.invocations[-1].stored_all:
            return True
        if not self._summaries or not (self._last.complete or self._last.ran_to_its_slo):
            return False
        summarized = self._summaries[0].stem.removeprefix("summary_")
        return all(each.stamp <= summarized for each in self._manifest.invocations)

    @property
    def report(self) -> Path | None:
        """Its page."""
        page = self._summaries[0].with_suffix(".html") if self._summaries else None
        return page if page and page.is_file() else None

    @property
    def models(self) -> list[str]:
        """The names of the models that answered."""
        if self._last.server:
            return [self._last.server.model]
        names = [score.served for score in self.scores(leading=True)]
        return list(dict.fromkeys(names or (served_name(self._manifest, model) for model in self._manifest.pairs)))

    def summary(self) -> dict[str, Any]:
        """The whole of its last JSON summary; empty if it has none."""
        return read_json(self._summaries[0], dict) if self._summaries else {}

    def scores(self, leading: bool = False) -> list[Score]:
        """Every figure, or only the `leading` ones: a score for each model and benchmark."""
        if self.kind == "accuracy":
            return list(self._accuracy_scores(leading))
        if self.kind == "check":
            found = check_scores(self._last)
        else:
            loads = (read_json(path, dict) for path in self.folder.glob("performances/*/loads/*.json"))
            found = load_scores(self._last, {(load["model"], load["name"]): load for load in loads})
        return [score for score in found if score.leading or not leading]

    def _accuracy_scores(self, leading: bool) -> Iterator[Score]:
        """A folder that was reused for other datasets or models has those in earlier summaries."""
        seen: set[tuple[str, str]] = set()
        for place, path in enumerate(self._summaries):
            summary = read_json(path, StoredSummary) if place else self._last
            for score in accuracy_scores(summary, self._manifest, leading):
                if (score.model, score.dataset) not in seen:
                    yield score
            seen |= {(row.model, row.dataset) for row in summary.rows}

    def samples(self, model: str | None = None, dataset: str | None = None) -> Iterator[Sample]:
        """The graded samples of an accuracy run, read one at a time. `model` is an abbr."""
        results = [read_json(path, Result) for path in sorted(self.folder.glob("grades/*/[!.]*.json"))]
        wanted = [each for each in results if model in (None, each.model) and dataset in (None, each.dataset)]
        if not wanted:
            held = ", ".join(f"{each.model} on {each.dataset}" for each in results[:10]) or "none"
            raise ConfigError(f"{self.folder} has no such graded samples. It has: {held}.")
        return (sample for result in wanted for sample in self._samples_of(result))

    def _samples_of(self, result: Result) -> Iterator[Sample]:
        path = self._folder.file("predictions", result.model, result.answers or result.dataset, ".jsonl")
        try:
            with closing(AnswerFile(path, 0, 0)) as answers:
                for grade in read_sample_scores(self._folder, result.model, result.dataset):
                    fields = {name: getattr(grade, name) for name in _OF_THE_GRADE}
                    if grade.line:
                        line = decode_prediction(answers.raw(grade.line))
                        if line.id != grade.id:
                            raise msgspec.DecodeError(f"question {grade.id} is not where it was scored")
                        fields |= {name: getattr(line, name) for name in _OF_THE_LINE}
                        fields |= {"prompt": line.origin_prompt, "reply": line.prediction}
                    yield Sample(model=result.model, dataset=result.dataset, **fields)
        except (OSError, UnicodeError, msgspec.MsgspecError) as error:
            raise ConfigError(f"Cannot read {path}: {error}. Score the run again with --mode eval --reuse.") from None

    def scores_table(self, leading: bool = False) -> Any:
        """`scores` as a pandas `DataFrame`."""
        return _table(self.scores(leading), Score)

    def samples_table(self, model: str | None = None, dataset: str | None = None) -> Any:
        """`samples` as a pandas `DataFrame`."""
        return _table(self.samples(model, dataset), Sample)


def _table(records: Iterable[Struct], kind: type[Struct]) -> Any:
    import pandas  # type: ignore[import-untyped]

    return pandas.DataFrame(map(structs.astuple, records), columns=kind.__struct_fields__)


def open_run(name: str | os.PathLike[str] = "latest", work_dir: str | os.PathLike[str] = DEFAULT_WORK_DIR) -> Run:
    """`name` is what --compare takes: a run's folder, its stamp, a tag, or a work folder for its latest run."""
    return Run(find_run(Path(work_dir).expanduser(), os.fspath(name), "open_run"))


def list_runs(work_dir: str | os.PathLike[str] = "outputs") -> list[Run]:
    """The runs in a folder and in its subfolders, the newest first."""
    return list(map(Run, run_folders(Path(work_dir).expanduser())))
