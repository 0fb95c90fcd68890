"""The base classes of dataset loaders."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import check_arguments
from ..openicl.icl_dataset_reader import DatasetReader
from ..openicl.table import Table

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


class BaseJDGDataset:
    """For `judge_dataset_type`. The judge always sees the dataset's own rows, so it holds nothing."""


class Benchmark(BaseDataset):
    """A shipped loader. It defines `read`, which needs no `datasets`: that takes a second to import."""

    read: Any

    @classmethod
    def load(cls, *arguments: Any, **keys: Any) -> Any:
        """The rows as a `Dataset` or `DatasetDict`, for users' code."""
        from datasets import DatasetDict

        rows = cls.read(*arguments, **keys)
        if isinstance(rows, Mapping):
            return DatasetDict({name: Table(split()).to_dataset() for name, split in rows.items()})
        return Table(rows).to_dataset()

    def _loader(self) -> Any:
        overridden = getattr(self.load, "__func__", None) is not vars(Benchmark)["load"].__func__
        return self.load if overridden else self.read
