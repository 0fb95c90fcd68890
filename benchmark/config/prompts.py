"""Two prompts for one benchmark in one run. The datasets of the second are called `ABBR@2`, and so are its groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

Entry = dict[str, Any]
Prompts = dict[int, dict[str, str]]  # the number of a further prompt -> a dataset's own abbr -> its abbr there
_OF_ASKING = ("infer_cfg", "eval_cfg", "judge_infer_cfg", "reader_cfg", "n", "k")


def number_prompts(datasets: list[Entry]) -> tuple[list[Entry], Prompts]:
    """Entries that share an abbr and their data, and differ in their prompt, become datasets of their own."""
    seen: dict[str, list[Entry]] = defaultdict(list)
    prompts: Prompts = defaultdict(dict)
    numbered = []
    for entry in datasets:
        abbr = str(entry.get("abbr"))
        earlier = seen[abbr]
        if entry in earlier:
            continue
        if earlier and _data(entry) == _data(earlier[0]) and entry.get("infer_cfg") != earlier[0].get("infer_cfg"):
            number = len(earlier) + 1
            prompts[number][abbr] = f"{abbr}@{number}"
            numbered.append(entry | {"abbr": prompts[number][abbr]})
        else:
            numbered.append(entry)
        earlier.append(entry)
    return numbered, dict(prompts)


def _data(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if key not in _OF_ASKING}


def with_numbered_groups(summarizer: Entry, prompts: Prompts) -> Entry:
    """Each further prompt gets its own copy of the groups, and of the listed rows, that it has a part in."""
    groups, rows = list(summarizer.get("summary_groups") or ()), summarizer.get("dataset_abbrs")
    added_groups, added_rows = [], []
    for number, renamed in prompts.items():
        names = set(renamed)
        for group in groups:
            if not names.isdisjoint(map(_abbr, group.get("subsets") or ())):
                names.add(group["name"])
                added_groups.append(_numbered_group(group, number))
        added_rows += [_numbered(row, number) for row in rows or () if _abbr(row) in names]
    changes = {"summary_groups": groups + added_groups} if added_groups else {}
    return summarizer | changes | ({"dataset_abbrs": [*(rows or ()), *added_rows]} if added_rows else {})


def _numbered_group(group: Entry, number: int) -> Entry:
    copy = group | {
        "name": f"{group['name']}@{number}",
        "subsets": [_numbered(row, number) for row in group["subsets"]],
    }
    if isinstance(weights := group.get("weights"), Mapping):
        parts = ((key.partition("@"), weight) for key, weight in weights.items())  # a key may be ABBR@METRIC
        copy["weights"] = {f"{abbr}@{number}{at}{metric}": weight for (abbr, at, metric), weight in parts}
    return copy


def _abbr(row: Any) -> Any:
    """A row is an abbr, or [abbr, metric]."""
    return row if isinstance(row, str) else row[0]


def _numbered(row: Any, number: int) -> Any:
    return f"{row}@{number}" if isinstance(row, str) else [f"{row[0]}@{number}", *row[1:]]
