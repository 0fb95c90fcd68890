"""The base classes of dataset loaders."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.introspection import own_classes
from ..core.registry import check_arguments
from ..openicl.icl_dataset_reader import DatasetReader
from ..openicl.table import Table
from .card import Card
from .utils.llm_judge import LLMJudgeDataset as BaseJDGDataset  # noqa: F401 (a released name)

Rows = Iterable[Row]
Splits = Mapping[str, Callable[[], Rows]]  # a split is read only when it is used


class BaseDataset:
    """A subclass defines `load`, which takes the config entry's own keys.

    It returns a Hugging Face `Dataset` or `DatasetDict`, a list of dicts, or a dict of such lists.
    """

    confidential: ClassVar[bool] = False  # its authors ask that questions are not published
    unit_column: ClassVar[str | None] = None  # rows that share this value are forms of one question
    unscorable: str | None = None  # why its rows can be sent, but not graded
    load: Any

    def __init__(self, abbr: str = "", reader_cfg: dict[str, Any] | None = None, **keys: Any) -> None:
        self.abbr, self.keys = abbr, keys
        loader = self._loader()
        check_arguments(loader, keys, "its entry", also=("abbr", "reader_cfg", "infer_cfg", "eval_cfg", "n", "k"))
        self.dataset = loader(**keys)
        reading = {"dataset": self.dataset, "input_columns": [], "output_column": None, **(reader_cfg or {})}
        check_arguments(DatasetReader, reading, "`reader_cfg`")
        self.reader = DatasetReader(**reading)

    def _loader(self) -> Any:
        if not hasattr(self, "load"):
            raise ConfigError(f"{type(self).__name__} must define `load`, which returns its rows.")
        return self.load

    def complete(self, cfg: dict[str, Any]) -> dict[str, Any]:
        """The config entry, with any parts that follow from the data."""
        return cfg

    @property
    def train(self) -> Table:
        return self.reader.train

    @property
    def test(self) -> Table:
        return self.reader.test

    def full_size(self) -> int | None:
        """How many rows the published benchmark has in the scored split; fewer make a score partial."""
        return None


class Benchmark(BaseDataset):
    """A shipped loader. It has a `card`, and defines `rows(file)`; or `read`, where a split is not just one file.

    They need no `datasets`, which takes a second to import.
    """

    card: ClassVar[Card | None] = None
    rows: Any

    @classmethod
    def _read_splits(cls, path: str) -> Splits:
        assert cls.card
        return cls.card.splits(path, cls.rows)

    read: Any = _read_splits

    def full_size(self) -> int | None:
        return self.card.size(self.reader.test_split) if self.card else None

    @classmethod
    def load(cls, *arguments: Any, **keys: Any) -> Any:
        """The rows as a `Dataset` or `DatasetDict`, for users' code."""
        from datasets import DatasetDict

        rows = cls.read(*arguments, **keys)
        if isinstance(rows, Mapping):
            return DatasetDict({name: Table(split()).to_dataset() for name, split in rows.items()})
        return Table(rows).to_dataset()

    def _loader(self) -> Any:
        return self.load if any("load" in vars(base) for base in own_classes(type(self))) else self.read
