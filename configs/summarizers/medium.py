"""One row for each main benchmark, without its subjects. In the files, one that did not run has `-`."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import cards

with read_base():
    from .example import summarizer

rows = ((card.folder,) if card.summary_rows is None else card.summary_rows for card in cards().values())
summarizer["dataset_abbrs"] = list(dict.fromkeys(row for own in rows for row in own))
