"""The base class of retrievers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.errors import ConfigError
from ..table import Table


class BaseRetriever:
    def __init__(
        self,
        dataset: Any,
        ice_template: Any = None,
        prompt_template: Any = None,
        ice_separator: str = "\n",
        ice_eos_token: str = "\n",
        ice_num: int = 1,
    ) -> None:
        """The templates are accepted for AISBench's subclasses; the `Prompter` fills them in."""
        if not (isinstance(ice_separator, str) and isinstance(ice_eos_token, str)):
            raise ConfigError("Give BaseRetriever `ice_separator` and `ice_eos_token` as strings, and by keyword.")
        self.dataset, self.dataset_reader = dataset, dataset.reader
        self.ice_separator, self.ice_eos_token, self.ice_num = ice_separator, ice_eos_token, ice_num

    @property
    def index_ds(self) -> Table:
        """The rows that examples come from."""
        return self.dataset_reader.train  # type: ignore[no-any-return]

    @property
    def test_ds(self) -> Table:
        return self.dataset_reader.test  # type: ignore[no-any-return]

    def retrieve(self) -> Sequence[Sequence[int]]:
        """For each test row, the positions of its examples in `index_ds`."""
        raise NotImplementedError
