"""The options of every run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .flag import flag, json_object, number

MODES = ("all", "infer", "judge", "infer_judge", "eval", "viz", "perf", "perf_viz", "check")
DATA_SOURCES = ("huggingface", "modelscope")
MOST_REPEATS = 100_000
LATEST = "latest"
DEFAULT_WORK_DIR = "outputs/default"
FOR_EACH_SERVER = ("url", "api_key")  # a list only where there are several
SAMPLING_KEYS = (
    *("temperature", "top_p", "top_k", "min_p", "do_sample", "ignore_eos", "num_return_sequences"),
    *("repetition_penalty", "presence_penalty", "frequency_penalty"),
)


@dataclass(frozen=True)
class Selection:
    """What to run"""

    config: Any = flag("a config file; --models and --datasets supply a list that it lacks", positional=True, nargs="?")
    models: Any = flag("model config names (default with --url: vllm_api_general_chat)", nargs="+", metavar="NAME")
    datasets: Any = flag("dataset config names", nargs="+", metavar="NAME")
    summarizer: Any = flag("summarizer config name (default: example)", metavar="NAME")
    recipe: str | None = flag("a paper's settings and published scores", metavar="NAME")
    reference: str | None = flag("the recipe's published row to hold the result against", metavar="MODEL")
    subsets: list[str] | None = flag("only these subjects of a benchmark", nargs="+", metavar="NAME")
    split: str | None = flag("the split to score", metavar="NAME")
    num_prompts: int | None = flag("only the first N rows of each dataset", type=number(int, 1), metavar="N")
    sample: int | None = flag("a random N questions in all from each benchmark", type=number(int, 1), metavar="N")
    seed: int | None = flag(
        "of --sample and a gate's order (default: 0); in a load test, of its prompts and arrivals",
        type=number(int, 0),
        metavar="N",
    )
    repeats: int | None = flag("samples for each question", type=number(int, 1, MOST_REPEATS), metavar="N")
    k: list[int] | None = flag("k of pass@k and cons@k", "-k", type=number(int, 1), nargs="+", metavar="K")
    num_fewshot: int | None = flag("examples in each prompt of an lm_eval:TASK", type=number(int, 0), metavar="N")
    apply_chat_template: bool = flag("give an lm_eval:TASK's prompts as turns of a chat", default=False)
    config_dir: str = flag(
        "holds your configs, in models/ and datasets/; searched before the shipped ones",
        default="configs",
        metavar="DIR",
    )
    data_dir: str | None = flag("holds a folder for each benchmark", metavar="DIR")
    data_source: str | None = flag("the hub to download from (default: $AIS_BENCH_DATA_SOURCE)", choices=DATA_SOURCES)
    cfg_options: Any = flag("set any config key: models.0.stream=True", nargs="+", metavar="KEY=VALUE")


def _as_list(value: str | list[str] | None) -> list[str]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _batch_size(text: str) -> Any:
    return text if text == "auto" else number(int, 1, 100_000)(text)


@dataclass(frozen=True)
class ModelOverrides:
    """Overrides for every model"""

    url: str | list[str] | None = flag(
        "the server: base URL or full endpoint; several run side by side, the first as the reference", nargs="+"
    )
    host_ip: str | None = flag("the server's host", metavar="HOST")
    host_port: int | None = flag("the server's port", type=number(int, 1, 65535), metavar="PORT")
    api_key: str | list[str] | None = flag("the service's key, or one for each --url", nargs="+", metavar="KEY")
    model_name: list[str] | None = flag("served name; several run side by side", nargs="+", metavar="NAME")
    path: str | None = flag("local weights, or a service's tokenizer")
    batch_size: Any = flag("requests at once, or auto", type=_batch_size, metavar="N")
    max_out_len: int | None = flag("output limit in tokens", type=number(int, 1), metavar="N")
    request_rate: float | None = flag("requests a second", type=number(float, 0, 64_000), metavar="R")
    retry: int | None = flag("attempts for a sample in each pass", type=number(int, 0, 1000), metavar="N")
    generation_kwargs: Any = flag("sampling values to add; null removes one", type=json_object, metavar="JSON")
    trust_remote_code: bool = flag("run code that comes with a model's files", default=False)

    @property
    def urls(self) -> list[str]:
        return _as_list(self.url)

    @property
    def api_keys(self) -> list[str]:
        return _as_list(self.api_key)


@dataclass(frozen=True)
class JudgeOverrides:
    """The judge model, for datasets that have one"""

    judge_url: str | None = flag("the judge's server", metavar="URL")
    judge_model_name: str | None = flag("the judge's served name", metavar="NAME")
    judge_api_key: str | None = flag("the judge's key", metavar="KEY")
    judge_model: str | None = flag("a model config to judge with", metavar="NAME")


@dataclass(frozen=True)
class Execution:
    """How to run"""

    mode: str = flag("the stages to run", "-m", default="all", choices=MODES)
    reuse: Any = flag("continue a run (default: the last)", "-r", nargs="?", const=LATEST, metavar="STAMP")
    resend_rejected: bool = flag("with --reuse: ask rejected samples again", default=False)
    max_cost: float | None = flag(
        "stop before the run may cost this, by the models' `prices`", type=number(float, 0), metavar="AMOUNT"
    )
    work_dir: str | None = flag(f"holds the run folders (default: {DEFAULT_WORK_DIR})", "-w", metavar="DIR")
    dry_run: bool = flag("show the tasks and one request; send nothing", default=False)
    debug: bool = flag("log each failed attempt", default=False)
    num_warmups: int | None = flag("unrecorded requests sent first", type=number(int, 0), metavar="N")
    runner: str | None = flag("where tasks run", choices=("local", "ray"))
    max_num_workers: int | None = flag("graders or Ray workers at once", type=number(int, 1), metavar="N")
    max_workers_per_gpu: int = flag("Ray workers on each GPU", default=1, type=number(int, 1), metavar="N")
    merge_ds: bool = flag("accepted; a model's datasets always share one queue", default=False)
    dump_eval_details: bool = flag("keep `details` in result files", default=False)
    dump_extract_rate: bool = flag("add the share of replies with an answer", default=False)


@dataclass(frozen=True)
class Lookup:
    """Look up, then stop"""

    search: bool = flag("print the files behind the names given", "-s", default=False)
    download: bool = flag("fetch the named datasets, into --data-dir if given", default=False)
    list: str | None = flag(
        "list what ships, or all about the configs that match WORD", nargs="?", const="", metavar="WORD"
    )
