"""The problems of a release. Their tests, which are gigabytes, stay in the files: a row says where."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct, structs

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.registry import LOAD_DATASET
from ..base import Benchmark, Rows
from ..card import Card
from ..utils.download import Download, Hub, ModelScope, count_rows
from ..utils.files import first_file
from .cases import Place

_ADDED_BY_RELEASE = {1: 400, 2: 111, 3: 101, 4: 101, 5: 167, 6: 175}
# The authors' wording, from lcb_runner/prompts/code_generation.py in LiveCodeBench/LiveCodeBench.
_WITH_STARTER = (
    "### Format: You will use the following starter code to write the solution to the problem and enclose your code "
    "within delimiters.\n```python\n{}\n```\n\n"
)
_WITH_STDIN = (
    "### Format: Read the inputs from stdin solve the problem and write the answer to stdout (do not directly test on "
    "the sample inputs). Enclose your code within delimiters as follows. Ensure that when the python program runs, it "
    "reads the inputs, runs the algorithm and writes output to STDOUT.\n```python\n# YOUR CODE HERE\n```\n\n"
)


class _Problem(Struct):
    question_id: str
    question_content: str
    contest_date: Annotated[str, msgspec.Meta(pattern=r"^\d{4}-\d\d-\d\d")]
    starter_code: str
    public_test_cases: msgspec.Raw  # required, but not decoded
    private_test_cases: msgspec.Raw
    question_title: str = ""
    platform: str = ""
    difficulty: str = ""


class _Window(list[Row]):
    """The problems between two dates."""

    left_out = 0  # those that are known to lie outside


def _file_name(release: int) -> str:
    return f"test{release if release > 1 else ''}.jsonl"


def _save(release: int, saving: Download) -> None:
    saving.check(f"Release {release}", count_rows(saving.file(_file_name(release))), _ADDED_BY_RELEASE[release])


def _locate(path: str, releases: range) -> Path:
    """Each release is downloaded by itself, and only if the config needs it."""
    cards = (structs.replace(CARD, files={"test": [_file_name(n)]}, save=partial(_save, n)) for n in releases)
    places = [card.locate(path) for card in cards]
    return places[0]


CARD = Card(
    folder="livecodebench",
    paper="Jain et al. 2024, arXiv 2403.07974",
    licence="the problems belong to the three contest sites; the benchmark's code is MIT",
    source=Hub("livecodebench/code_generation_lite"),
    sizes={"test": sum(_ADDED_BY_RELEASE.values())},
    modelscope=ModelScope("AI-ModelScope/code_generation_lite"),
    summary_rows=("lcb_code_generation",),
)


@LOAD_DATASET.register_module()
class LCBCodeGenerationDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(
        path: str,
        release_version: str = "release_v6",
        start_date: str | None = None,
        end_date: str | None = None,
        local_mode: bool = True,
    ) -> Rows:
        """As in the authors' script, each date is the midnight that begins its day."""
        first, last = _day("start_date", start_date or date.min), _day("end_date", end_date or date.max)
        releases = _releases(release_version)
        place = _locate(path, releases)
        names = list(map(_file_name, releases))
        held = [place] if place.is_file() else [place / name for name in names if (place / name).is_file()]
        rows = [row for file in held or [first_file(place, *names)] for row in _rows(file)]
        days = [row["contest_date"] for row in rows]
        inside = _Window(
            row
            for row in rows
            if first <= row["contest_date"] <= last and not (row["contest_date"] == last and row["after_midnight"])
        )
        if rows and not inside:
            raise ConfigError(f"No problem is inside the date window. These run from {min(days)} to {max(days)}.")
        inside.left_out = len(rows) - len(inside)
        return inside

    def full_size(self) -> int | None:
        """A problem that the local copy lacks may lie inside the window, so it makes the score partial."""
        whole = _size(self.keys.get("release_version", "release_v6"))
        if isinstance(self.dataset, _Window):
            return whole - self.dataset.left_out
        return None if self.keys.get("start_date") or self.keys.get("end_date") else whole


def _size(version: str) -> int:
    return sum(_ADDED_BY_RELEASE[release] for release in _releases(version))


def _day(key: str, value: Any) -> str:
    try:
        return date.fromisoformat(str(value)).isoformat()
    except ValueError:
        raise ConfigError(f"`{key}` must be a day such as 2024-08-01, not {value!r}.") from None


def _releases(version: str) -> range:
    """The authors' names: `release_v5` is all up to v5, `v5` only what it added, and `v4_v6` a run of those."""
    name = str(version).replace("release_latest", f"release_v{max(_ADDED_BY_RELEASE)}")
    numbers = [int(number) for number in re.findall(r"\d+", name)]
    if not re.fullmatch(r"release_v\d|v\d(_v\d)*", name) or not set(numbers) <= _ADDED_BY_RELEASE.keys():
        raise ConfigError(f"No release `{version}`. Give release_v1 to release_v6, or a part such as v6 or v4_v5.")
    return range(1 if name.startswith("release") else min(numbers), max(numbers) + 1)


def _rows(file: Path) -> Rows:
    decode = msgspec.json.Decoder(_Problem).decode
    for number, (offset, line) in enumerate(_lines(file), 1):
        if line.isspace():
            continue
        try:
            problem = decode(line)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise ConfigError(f"{file}, line {number}: {error}. Use the benchmark's own file.") from None
        yield {
            "question_id": problem.question_id,
            "question_title": problem.question_title,
            "question_content": problem.question_content,
            "starter_code": problem.starter_code,
            "format_prompt": _WITH_STARTER.format(problem.starter_code) if problem.starter_code else _WITH_STDIN,
            "contest_date": problem.contest_date[:10],
            "after_midnight": bool(problem.contest_date[11:19].strip("0:")),
            "platform": problem.platform,
            "difficulty": problem.difficulty,
            "tests_at": Place(file=str(file.absolute()), offset=offset, size=len(line)),
        }


def _lines(file: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with file.open("rb", buffering=1 << 20) as lines:
            offset = lines.seek(3 if lines.read(3) == codecs.BOM_UTF8 else 0)
            for line in lines:
                yield offset, line
                offset += len(line)
    except OSError as error:
        raise ConfigError(f"Cannot read {file}: {error.strerror}.") from None
