"""`--datasets lm_eval:TASK`: one name can stand for many tasks, each of which becomes a dataset."""

from __future__ import annotations

from typing import Any

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .options import Options, flag_name

PREFIX, LOADER = "lm_eval:", "LMEvalDataset"
_OPTIONS = ("num_fewshot", "apply_chat_template")


def expand_lm_eval(values: dict[str, Any], options: Options) -> None:
    flagged = {name: value for name in _OPTIONS if (value := getattr(options, name)) is not None and value is not False}
    # The limit in a model config that was picked by name is nobody's choice for this task.
    limit = {"keeps_limit": not (options.max_out_len or options.config or options.recipe)}
    datasets, groups = [], []
    for entry in values["datasets"]:
        kind = entry.get("type")
        if (kind.__name__ if isinstance(kind, type) else str(kind)).endswith(LOADER):
            entries, own = LOAD_DATASET.resolve(LOADER).expand(limit | entry | flagged, options.no_sandbox)
            datasets += entries
            groups += own
        else:
            datasets.append(entry)
    if flagged and datasets == values["datasets"]:
        fix = "For our own benchmarks, choose a config: `ais_bench --list NAME` shows them."
        raise ConfigError(f"{flag_name(next(iter(flagged)))} is only for {PREFIX}TASK. {fix}")
    values["datasets"] = datasets
    if groups:
        values["summarizer"]["summary_groups"] = [*groups, *values["summarizer"].get("summary_groups", ())]
