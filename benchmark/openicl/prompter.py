"""Joins a dataset's templates and its retriever: from a row's position to its dialogue."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..core.errors import ConfigError, user_code
from ..core.grades import Row
from ..core.registry import ICL_PROMPT_TEMPLATES, ICL_RETRIEVERS
from ..utils.prompt import Dialogue, with_system_prompt
from .icl_dataset_reader import DatasetReader
from .icl_prompt_template import BasePromptTemplate
from .placeholders import check_spelling


class Prompter:
    hides_gold = True

    def __init__(self, dataset: Any, infer_cfg: dict[str, Any]) -> None:
        self.dataset = dataset
        self.reader: DatasetReader = dataset.reader
        self.abbr: str = dataset.abbr
        self.system_prompt: str | None = infer_cfg.get("system_prompt")
        ice, main = (
            ICL_PROMPT_TEMPLATES.build(cfg) if (cfg := infer_cfg.get(key)) else None
            for key in ("ice_template", "prompt_template")
        )
        if not (template := main or ice):
            raise ConfigError("`infer_cfg` needs a `prompt_template`.")
        self.template: BasePromptTemplate = template
        self._ice_template: BasePromptTemplate | None = ice
        templates = {key: infer_cfg.get(key) for key in ("ice_template", "prompt_template")}
        self.retriever = ICL_RETRIEVERS.build(infer_cfg.get("retriever") or "ZeroRetriever", templates, dataset=dataset)
        with user_code("Retrieving examples"):
            self.example_ids: Sequence[Sequence[int]] = self.retriever.retrieve()
        if not hasattr(self.example_ids, "__len__") or len(self.example_ids) != len(self.reader.test):
            raise ConfigError("The retriever must return one list of examples for each row.")
        if any(map(len, self.example_ids)):
            if not ice:
                raise ConfigError("The retriever chose examples, but `infer_cfg` has no `ice_template`.")
            if not self.template.takes_examples:
                raise ConfigError("The examples have no place: put the template's `ice_token` in it.")
            size = len(self.reader.train)
            if (beyond := max(max(ids, default=0) for ids in self.example_ids)) >= size:
                raise ConfigError(f"The retriever chose row {beyond}, but the train split has {size} rows.")
        self._last: tuple[Sequence[int] | None, Dialogue] = (None, "")

    @cached_property
    def given_away(self) -> set[int]:
        """The rows that are among their own examples."""
        return {
            position
            for position, ids in enumerate(self.example_ids)
            if len(ids) and any(self.reader.test.same_row(position, self.reader.train, int(shown)) for shown in ids)
        }

    def check_placeholders(self, row: Row) -> None:
        """Refuses a misspelt name in either template."""
        for template in filter(None, (self.template, self._ice_template)):
            check_spelling(template.placeholders or (), row)

    def row(self, position: int) -> Row:
        """A test row, with the two columns that every template may use."""
        row = self.reader.test[position]
        row.setdefault("idx", position)
        row.setdefault("subdivision", f"{self.abbr}_test")
        return row

    def dialogue(self, position: int, row: Row, label: Any = None) -> Dialogue:
        return self.with_system_prompt(self.template.render(row, self.examples(position), label))

    def with_system_prompt(self, dialogue: Dialogue) -> Dialogue:
        return with_system_prompt(dialogue, self.system_prompt) if self.system_prompt else dialogue

    def examples(self, position: int) -> Dialogue:
        ids = self.example_ids[position]
        if ids is not self._last[0]:
            self._last = (ids, self.render_examples(ids))
        return self._last[1]

    def render_examples(self, ids: Sequence[int]) -> Dialogue:
        if not self._ice_template or not len(ids):
            return ""
        rows = [self.reader.train[int(position)] for position in ids]
        shots = [self._ice_template.render_example(row, row.get(self.reader.output_column or "")) for row in rows]
        if texts := [shot for shot in shots if isinstance(shot, str)]:
            return str(self.retriever.ice_separator.join(texts) + self.retriever.ice_eos_token)
        return [turn for shot in shots if not isinstance(shot, str) for turn in shot]
