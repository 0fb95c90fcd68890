"""Counts the dataset and model configs of an installed AISBench or OpenCompass that load here, and says why not.

    python tools/count_configs.py /tmp/aisbench/lib/python3.11/site-packages/ais_bench/benchmark/configs

A config loads when it runs, every component in it exists, and each accepts its keys. No data is read.
"""

import argparse
import logging
import re
from collections import Counter, defaultdict
from pathlib import Path

from ais_bench.benchmark.compat.import_map import resolved
from ais_bench.benchmark.compat.install import install
from ais_bench.benchmark.compat.opencompass import translate
from ais_bench.benchmark.config.execute import execute_config, plain
from ais_bench.benchmark.datasets import CustomDataset
from ais_bench.benchmark.datasets.entry import build_grading, loader_keys
from ais_bench.benchmark.errors import BenchError, ConfigError
from ais_bench.benchmark.models.entry import build_model
from ais_bench.benchmark.openicl.icl_dataset_reader import DatasetReader
from ais_bench.benchmark.registry import (
    ICL_INFERENCERS,
    ICL_PROMPT_TEMPLATES,
    ICL_RETRIEVERS,
    LOAD_DATASET,
    check_arguments,
)

NOT_TEXT = re.compile(
    "docvqa|gedit|infovqa|mathvision|mm_custom|mmmu|mmstar|ocrbench|omnidocbench|realworldqa|refcoco|textvqa|"
    "video|vocalsound|lmm_models|vita$|qwenvl|_vl_model"
)


def check_dataset(entry):
    kind = LOAD_DATASET.resolve(entry.get("type"))
    if not hasattr(kind, "load"):
        raise ConfigError(f"{kind.__name__} is not offered.")
    check_arguments(
        CustomDataset.read if kind is CustomDataset else kind.__new__(kind)._loader(), loader_keys(entry), "it"
    )
    check_arguments(DatasetReader, dict(dataset=[], input_columns=[], output_column=None) | entry["reader_cfg"], "it")
    for infer_cfg in filter(None, (entry.get("infer_cfg"), entry.get("judge_infer_cfg"))):
        for template in filter(None, map(infer_cfg.get, ("prompt_template", "ice_template"))):
            ICL_PROMPT_TEMPLATES.build(template)
        retriever, keys = ICL_RETRIEVERS.split(infer_cfg.get("retriever") or "ZeroRetriever")
        check_arguments(retriever, keys | {"dataset": None}, "its retriever")
        ICL_INFERENCERS.build(infer_cfg.get("inferencer") or "GenInferencer")
    build_grading(entry.get("eval_cfg") or {})


def loads(file):
    """False for a file that defines no datasets and no models: a helper of other files."""
    variables = execute_config(file)
    lists = [value for name, value in variables.items() if name.endswith("_datasets") and isinstance(value, list)]
    values = plain(dict(datasets=[entry for each in lists for entry in each], models=variables.get("models", [])))
    translate(resolved(values) | {"summarizer": {}}, [])
    for entry in values["datasets"]:
        check_dataset(entry)
    for entry in values["models"]:
        build_model(entry | ({} if entry.get("path") or entry.get("attr") == "service" else {"path": "model"}))
    return bool(values["datasets"] or values["models"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("configs", type=Path, help="the folder that holds datasets/ and models/")
    root = parser.parse_args().configs
    install()
    logging.disable(logging.WARNING)
    for kind in ("datasets", "models"):
        loaded, failed = Counter(), defaultdict(list)
        for file in sorted((root / kind).rglob("[!_]*.py")):
            family = file.relative_to(root / kind).parts[0]
            if NOT_TEXT.search(family) or NOT_TEXT.search(file.stem):
                continue
            try:
                loaded[family] += loads(file)
            except BenchError as error:
                failed[family].append(f"{file.stem}: {re.sub(r'/[^ ]*/', '', str(error))[:200]}")
        print(f"{kind}: {loaded.total()} of {loaded.total() + sum(map(len, failed.values()))} text configs load")
        for family, reasons in failed.items():
            print(f"  {family}: {len(reasons)} of {len(reasons) + loaded[family]} do not. {reasons[0]}")


if __name__ == "__main__":
    main()
