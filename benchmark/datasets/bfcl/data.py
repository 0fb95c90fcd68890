"""BFCL's files. A row has its turns, its functions and its accepted answers."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from ...core.errors import ConfigError, suggestion
from ...core.grades import Row
from ...core.registry import LOAD_DATASET
from ...openicl.table import Table
from ..base import Benchmark, Rows
from ..card import Card
from ..utils.datasets import AISBENCH_PREFIX, current_roots, find_data
from ..utils.download import Download, Web
from ..utils.files import first_file, json_lines, require_subset
from .services import CLASS_FILES, PACKAGE, RELEASES

BFCL_CATEGORIES = {
    "simple_python": 400,
    "simple_java": 100,
    "simple_javascript": 50,
    "multiple": 200,
    "parallel": 200,
    "parallel_multiple": 200,
    "irrelevance": 240,
    "live_simple": 258,
    "live_multiple": 1053,
    "live_parallel": 16,
    "live_parallel_multiple": 24,
    "live_irrelevance": 884,
    "live_relevance": 16,
    **{f"multi_turn_{kind}": 200 for kind in ("base", "miss_func", "miss_param", "long_context")},
}
_V3_NAMES = {"simple_python": "simple", "simple_java": "java", "simple_javascript": "javascript"}
BFCL_V3_CATEGORIES = {_V3_NAMES.get(name, name): size for name, size in BFCL_CATEGORIES.items()}
BFCL_V3_CATEGORIES |= {"live_irrelevance": 882, "live_relevance": 18}
_SIZES = {3: BFCL_V3_CATEGORIES, 4: BFCL_CATEGORIES}


def _save(version: int, saving: Download) -> None:
    for category, size in _SIZES[version].items():
        saving.split("test", name := f"BFCL_v{version}_{category}.json", size)
        if "relevance" not in category:
            saving.file(f"possible_answer/{name}")
    for stem in CLASS_FILES.values():
        saving.file(f"multi_turn_func_doc/{stem}.json")


def _card(version: int, folder: str, commit: str, configs: tuple[str, ...], rows: tuple[str, ...]) -> Card:
    return Card(
        folder=folder,
        paper="Patil et al. 2025, The Berkeley Function Calling Leaderboard",
        licence="Apache-2.0",
        source=Web.github("ShishirPatil/gorilla", f"{commit}/berkeley-function-call-leaderboard/bfcl_eval/data"),
        sizes={"test": sum(_SIZES[version].values())},
        save=functools.partial(_save, version),
        configs=configs,
        summary_rows=rows,
        proof="recorded run",
    )


_PARTS = ("bfcl_non_live", "bfcl_live", "bfcl_irrelevance_detection", "bfcl_multi_turn")
CARD = _card(4, "bfcl", "6ea57973c7a6", ("bfcl", "bfcl_prompt"), _PARTS)
V3_CARD = _card(3, "bfcl_v3", "1bb65c95e6dd", ("BFCL_gen_all",), ())


@LOAD_DATASET.register_module()
class BFCLV4Dataset(Benchmark):
    card = CARD
    version = 4

    @classmethod
    def read(cls, path: str, category: str, test_ids: Sequence[str] | None = None) -> Table:
        known = _SIZES[cls.version]
        if category not in known:
            raise ConfigError(f"BFCL v{cls.version} has no category `{category}`.{suggestion(category, known)}")
        folder, pattern = cls._folder(path), f"BFCL_v{cls.version}_{{}}.json"
        require_subset(folder, category, known, pattern, f"{pattern}.gz")
        rows = _rows(folder, pattern.format(category), category, cls.version)
        if test_ids:
            rows = [row for row in rows if row["id"] in test_ids]
            if unknown := set(test_ids) - {row["id"] for row in rows}:
                raise ConfigError(f"`test_ids` has `{min(unknown)}`, which is not a row of `{category}`.")
        return Table(rows, json_only=True)

    @classmethod
    def _folder(cls, path: str) -> Path:
        """The makers' package holds the data too, which saves a download."""
        assert cls.card
        release, path = RELEASES[cls.version], path or AISBENCH_PREFIX + cls.card.folder
        shipped = path.startswith(AISBENCH_PREFIX) and not current_roots().download_into
        if shipped and not find_data(path, cls.card.folder):
            for installed in metadata.distributions(name=PACKAGE):
                if installed.version == release:
                    return Path(str(installed.locate_file("bfcl_eval/data")))
        folder = cls.card.locate(path)
        return folder / release if (folder / release).is_dir() else folder

    def full_size(self) -> int | None:
        return _SIZES[self.version][self.keys["category"]]


@LOAD_DATASET.register_module()
class BFCLDataset(BFCLV4Dataset):
    """Version 3, under AISBench's name for it."""

    card = V3_CARD
    version = 3


def _lines(folder: Path, name: str, *required: str) -> Rows:
    return json_lines(first_file(folder, name, f"{name}.gz"), *required)


def _rows(folder: Path, name: str, category: str, version: int) -> Rows:
    functions_of = functools.cache(lambda kind: list(_lines(folder, f"multi_turn_func_doc/{CLASS_FILES[kind]}.json")))
    multi_turn = category.startswith("multi_turn")
    rows = list(_lines(folder, name, "id", "question", "involved_classes" if multi_turn else "function"))
    answers = [] if "relevance" in category else list(_lines(folder, f"possible_answer/{name}", "id", "ground_truth"))
    by_id = {answer["id"]: answer for answer in answers}
    for place, row in enumerate(rows):
        # The makers pair the two files by position, and a few ids differ between them.
        answer: Row | None = by_id.get(row["id"]) or (answers[place] if len(answers) == len(rows) else None)
        if not answer and "relevance" not in category:
            raise ConfigError(f"{folder / 'possible_answer' / name} has no answer for `{row['id']}`.")
        if multi_turn:
            row["function"] = [function for kind in row["involved_classes"] for function in functions_of(kind)]
        expected = answer["ground_truth"] if answer else "no call" if "irrelevance" in category else "any call"
        yield row | {"category": category, "version": version, "ground_truth": expected}
