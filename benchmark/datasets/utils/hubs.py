"""Dataset repositories, through each hub's own client, which keeps what has arrived in its cache and resumes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ...core.errors import ConfigError, missing_extra
from ...core.grades import Row
from .files import csv_records, json_document, text_lines, typed_rows

SECONDS_OF_SILENCE = 30
_DATA_SUFFIXES = (".parquet", ".jsonl", ".json", ".csv", ".arrow")


class Repository:
    """One revision of a repository. `scratch` is an empty folder for its own use."""

    files: list[str]
    revision: str  # as exactly as the hub names it

    def __init__(self, name: str, scratch: Path) -> None:
        self.name, self._scratch = name, scratch
        self._splits: dict[str | None, dict[str, list[str]]] = {}

    def fetch(self, file: str) -> Path:
        raise NotImplementedError

    def configs(self) -> list[str]:
        """Those that its README declares."""
        return list(self._declared)

    def files_of(self, config: str | None, split: str) -> list[str]:
        if config not in self._splits:
            self._splits[config] = self._discover(config)
        splits = self._splits[config]
        every = [file for files in splits.values() for file in files]
        by_file_name = "validation" if split in ("dev", "val") else split  # the library's name for such files
        found = every if len(every) == 1 else splits.get(split) or splits.get(by_file_name)
        if not found:
            raise ConfigError(f"{self.name} has no split `{split}`" + (f" in `{config}`" if config else ""))
        return found

    @cached_property
    def _skeleton(self) -> Path:
        """Its files, all empty. The `datasets` library finds the splits here, whatever the hub."""
        root = self._scratch.resolve()
        for file in self.files:
            if (path := (root / file).resolve()).is_relative_to(root):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
        return root

    @cached_property
    def _declared(self) -> Any:
        from datasets.utils.metadata import MetadataConfigs
        from huggingface_hub import DatasetCardData, metadata_load

        declared = metadata_load(self.fetch("README.md")) if "README.md" in self.files else None
        return MetadataConfigs.from_dataset_card_data(DatasetCardData(**declared or {}))

    def _discover(self, config: str | None) -> dict[str, list[str]]:
        """By the README's `configs`, or else by the names of the files in the config's folder."""
        from datasets.data_files import DataFilesDict, get_data_patterns, sanitize_patterns

        declared = self._declared.get(config or self._declared.get_default_config_name())
        base = self._skeleton / (declared.get("data_dir", "") if declared else config or "")
        if not base.is_dir():
            raise ConfigError(f"{self.name} has no config `{config}`")
        patterns = declared and declared.get("data_files")
        found = DataFilesDict.from_patterns(
            sanitize_patterns(patterns) if patterns else get_data_patterns(str(base)), str(base), list(_DATA_SUFFIXES)
        )
        return {
            str(split): [Path(file).relative_to(self._skeleton).as_posix() for file in files]
            for split, files in found.items()
        }


class HuggingFaceRepository(Repository):
    """The client honours HF_ENDPOINT and HF_TOKEN."""

    def __init__(self, name: str, revision: str, scratch: Path) -> None:
        from huggingface_hub import dataset_info

        super().__init__(name, scratch)
        info = dataset_info(name, revision=revision, timeout=SECONDS_OF_SILENCE)
        self.files, self.revision = [file.rfilename for file in info.siblings or ()], info.sha or revision

    def fetch(self, file: str) -> Path:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(self.name, file, repo_type="dataset", revision=self.revision))


class ModelScopeRepository(Repository):
    """The client honours MODELSCOPE_ENDPOINT and MODELSCOPE_API_TOKEN."""

    def __init__(self, name: str, revision: str, scratch: Path) -> None:
        try:
            from modelscope_hub import HubApi
        except ImportError:
            raise missing_extra("ModelScope", "modelscope") from None

        super().__init__(name, scratch)
        self._api, self.revision = HubApi(), revision
        listed = self._api.list_repo_files(name, "dataset", revision=revision)
        self._hashes = {file.path: file.sha256 for file in listed if not file.is_dir}
        self.files = list(self._hashes)

    def fetch(self, file: str) -> Path:
        expected = self._hashes.get(file)
        return Path(
            self._api.download_file(self.name, "dataset", file, revision=self.revision, expected_sha256=expected)
        )


def rows_in(path: Path) -> Iterator[Row]:
    """The rows of a data file of a hub. A CSV cell stays text, so that an option called `None` is kept."""
    if path.suffix == ".csv":
        header, *records = csv_records(text_lines(path), path)
        return (dict(zip(header, cells, strict=True)) for cells in records)
    if path.suffix == ".arrow":
        from datasets import Dataset

        return map(dict, Dataset.from_file(str(path)).to_list())
    if path.suffix == ".json" and next(text_lines(path), "").lstrip().startswith("["):
        return iter(json_document(path, list[Row]))
    return typed_rows(path, Row)
