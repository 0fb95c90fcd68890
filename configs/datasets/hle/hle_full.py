"""Humanity's Last Exam, all 2,500 questions, with their images. It needs a vision model, and a judge (--judge-url).

Prompt: the authors' system prompt, then the question and its image
Metric: as in `hle`
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import HLEDataset

with read_base():
    from .._images import showing_images
    from ._hle import SYSTEM, hle_entry

system = dict(role="SYSTEM", fallback_role="HUMAN", prompt=SYSTEM)
hle_datasets = [hle_entry(showing_images("{question}", "after", [system]), abbr="hle", type=HLEDataset)]
hle_datasets[0]["reader_cfg"]["input_columns"].append("images")
