"""Rewrites what an OpenCompass config says in its own way: names, data paths and judges."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError, check_keys

Entry = dict[str, Any]
_DATA_PREFIXES = ("opencompass/", "./data/", "data/")
# `opencompass/<name>` -> its place in OpenCompass's data folder, where the two differ.
_DATA_FILES = {
    "ai2_arc-dev": "ARC/ARC-c/ARC-Challenge-Dev.jsonl",
    "ai2_arc-easy-dev": "ARC/ARC-e/ARC-Easy-Dev.jsonl",
    "aime2024": "aime.jsonl",
    "aime2025": "aime2025/aime2025.jsonl",
    "bbh": "BBH/data",
    "boolq": "SuperGLUE/BoolQ/val.jsonl",
    "ceval-exam": "ceval/formal_ceval",
    "hellaswag": "hellaswag/hellaswag.jsonl",
    "hellaswag_ice": "hellaswag",
    "humaneval": "humaneval/human-eval-v2-20210705.jsonl",
    "IFEval": "ifeval/input_data.jsonl",
    "mbpp": "mbpp/mbpp.jsonl",
    "sanitized_mbpp": "mbpp/sanitized-mbpp.jsonl",
    "trivia_qa": "triviaqa",
}
# For these, our copy holds the same questions. OpenCompass's `math`, for one, is all of MATH and ours is not.
_SAME_AS_OURS = {"gpqa", "gsm8k", "mmlu", "mmlu_pro", "cmmlu"} | {
    _DATA_FILES[name] for name in ("aime2024", "bbh", "ceval-exam", "humaneval", "IFEval", "mbpp", "sanitized_mbpp")
}
_JUDGE_KEYS = ("type", "prompt_template", "judge_cfg", "dataset_cfg", "pred_postprocessor", "dict_postprocessor")
_BEFORE_THE_JUDGE = ("pred_postprocessor", "dataset_postprocessor")


def translate(values: Entry, folders: list[Path]) -> None:
    """`folders` are where relative data paths are looked for."""
    holders = (values, *(values.get("model_dataset_combinations") or ()))
    for entry in (entry for holder in holders for key in ("models", "datasets") for entry in holder.get(key, ())):
        if "abbr" not in entry and "type" in entry and entry.get("path") and isinstance(entry["path"], str):
            entry["abbr"] = "_".join(filter(None, [Path(entry["path"]).name, entry.get("name")]))
    judged = {}
    for dataset in values["datasets"]:
        _find_data(dataset, folders)
        if _judge(dataset):
            judged[dataset.get("abbr")] = f"{dataset.get('abbr')}-judge"
    for key in ("dataset_abbrs", "summary_groups"):
        if judged and values["summarizer"].get(key):
            values["summarizer"][key] = _renamed(values["summarizer"][key], judged)


def _name(kind: Any) -> str:
    return str(getattr(kind, "__name__", kind)).rpartition(".")[2]


def _find_data(dataset: Entry, folders: list[Path]) -> None:
    """Finds `opencompass/gsm8k` and `./data/gsm8k` where OpenCompass keeps them, or else as our own benchmark."""
    path, kind = dataset.get("path"), dataset.get("type")
    if not isinstance(path, str) or not (prefix := next(filter(path.startswith, _DATA_PREFIXES), None)):
        return
    if _name(kind) == "HFDataset" or any((folder / path).exists() for folder in folders):
        return
    if path == "opencompass/math":
        dataset.setdefault("file_name", "math.json")
    name = path.removeprefix(prefix).rstrip("/")
    name = _DATA_FILES.get(name, name) if prefix == "opencompass/" else name
    roots = [*map(Path, filter(None, [os.environ.get("COMPASS_DATA_CACHE")])), *folders]
    shipped = getattr(kind, "__module__", "").startswith("ais_bench.") and _name(kind) != "CustomDataset"
    places = (root / "data" / name for root in roots)
    if found := next(filter(Path.exists, places), None):
        dataset["path"] = str(found.absolute())
    elif shipped and (name in _SAME_AS_OURS or "prm800k_500" in str(dataset.get("file_name"))):
        dataset["path"] = f"ais_bench/datasets/{name}"


def _judge(dataset: Entry) -> bool:
    """An evaluator that asks a model becomes a `judge_infer_cfg`, so that its verdicts are stored and resumed."""
    eval_cfg = dataset.get("eval_cfg") or {}
    evaluator: Any = eval_cfg.get("evaluator")
    rule = None
    if isinstance(evaluator, dict) and _name(evaluator.get("type")) == "CascadeEvaluator":
        if evaluator.get("sample_score_fn"):
            raise ConfigError("CascadeEvaluator's `sample_score_fn` is not supported. Give a `rule_evaluator`.")
        evaluator, rule = evaluator.get("llm_evaluator"), evaluator.get("rule_evaluator")
    if not isinstance(evaluator, dict) or _name(evaluator.get("type")) != "GenericLLMEvaluator":
        return False
    check_keys(evaluator, (*_JUDGE_KEYS, "keep_predictions"), "GenericLLMEvaluator")
    tags = dict(evaluator.get("dict_postprocessor") or {})
    if (reader := _name(tags.pop("type", "generic_llmjudge_postprocess"))) != "generic_llmjudge_postprocess":
        raise ConfigError(f"GenericLLMEvaluator's `dict_postprocessor` cannot be `{reader}` in ais_bench.")
    before = {key: eval_cfg.pop(key) for key in _BEFORE_THE_JUDGE if eval_cfg.get(key)}
    template = {
        "type": "LLMEvaluatorTemplate",
        "template": evaluator.get("prompt_template"),
        "on_prediction": list(filter(None, [before.get("pred_postprocessor"), evaluator.get("pred_postprocessor")])),
        "on_reference": before.get("dataset_postprocessor"),
    }
    judging = dataset["judge_infer_cfg"] = {"prompt_template": template}
    if model := evaluator.get("judge_cfg") or _judge_from_environment():
        judging["judge_model"] = {**model, "abbr": "judge"}
    if rule:
        rule = dict(rule)
        if own := rule.pop("pred_postprocessor", None):
            before["pred_postprocessor"] = own
        judging["rule_first"] = {"evaluator": rule, **before}
    eval_cfg["evaluator"] = {"type": "GenericLLMEvaluator", **tags}
    dataset.pop("mode", None)  # tells OpenCompass that one answer is judged at a time
    return True


def _judge_from_environment() -> Entry | None:
    if not (url := os.environ.get("OC_JUDGE_API_BASE")):
        return None
    named = {"model": os.environ.get("OC_JUDGE_MODEL", ""), "api_key": os.environ.get("OC_JUDGE_API_KEY", "")}
    return {"type": "VLLMCustomAPIChat", "url": url, "max_out_len": None, **named}


def _renamed(value: Any, names: dict[Any, str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key == "name" else _renamed_weights(key, item, names) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value


def _renamed_weights(key: str, item: Any, names: dict[Any, str]) -> Any:
    if key == "weights" and isinstance(item, dict):
        return {names.get(abbr, abbr): weight for abbr, weight in item.items()}
    return _renamed(item, names) if key == "subsets" else item
