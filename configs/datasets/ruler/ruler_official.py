"""RULER with the authors' greedy decoding and output limits of 30 to 128 tokens, which leave no room to reason."""

from mmengine.config import read_base

with read_base():
    from .ruler import ruler_datasets

ruler_datasets[0]["reader_cfg"]["input_columns"].append("max_out_len")
ruler_datasets[0]["infer_cfg"]["sampling"] = dict(temperature=0)
