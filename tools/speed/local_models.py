"""Runs a local model with ais_bench and with lm-eval, on the same prompts and threads, and compares them.

    python tools/speed/local_models.py --lm-eval /path/to/bin/lm_eval --data-dir ../shared/data

Times are of whole processes, loading included. lm-eval gets the prompts that ais_bench recorded, as a local
task, once for each batch size; its best time counts. Exits 1 if the two disagree on any answer.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from load_support import timed

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SUBJECTS = ["clinical_knowledge", "high_school_psychology"]  # their prompts share about as much as all of MMLU's
STOP = "\nQuestion:"
TOLERANCE = 1e-3


def timed_offline(command, folder, threads):
    """Wall seconds and CPU seconds."""
    env = os.environ | {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads), "HF_HUB_OFFLINE": "1"}
    return timed(command, folder, env | {"HF_DATASETS_CACHE": str(folder / "datasets-cache")})[:2]


def lines(folder, pattern):
    return [json.loads(line) for file in sorted(folder.glob(pattern)) for line in file.open(encoding="utf-8")]


def ours(options, folder, words):
    command = [Path(sys.executable).with_name("ais_bench"), "--models", "hf_base_model", "--path", options.model]
    command += ["--data-dir", options.data_dir.resolve(), "-w", "ours", *words]
    command += ["--cfg-options", "models.0.dtype=float32", "models.0.device=cpu"]
    seconds = timed_offline(command, folder, options.threads)
    return seconds, sorted(lines(folder, "ours/*/predictions/*/*.jsonl"), key=lambda p: (p["data_abbr"], p["id"]))


def theirs(options, folder, task, batch_size):
    output = folder / f"theirs-{batch_size}"
    (folder / "same_prompts.yaml").write_text(json.dumps(task))
    command = [options.lm_eval, "--model", "hf", "--model_args", f"pretrained={options.model},dtype=float32"]
    command += ["--device", "cpu", "--tasks", "same_prompts", "--include_path", folder, "--batch_size", batch_size]
    seconds = timed_offline([*command, "--log_samples", "--output_path", output], folder, options.threads)
    samples = sorted(lines(output, "**/samples_*.jsonl"), key=lambda sample: sample["doc_id"])
    return seconds, [sample["filtered_resps"] for sample in samples]


def task_for(options, folder, predictions):
    documents = [{"prompt": line["origin_prompt"], "options": line.get("options"), "gold": 0} for line in predictions]
    (folder / "prompts.jsonl").write_text("".join(json.dumps(document) + "\n" for document in documents))
    task = {
        "task": "same_prompts",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(folder / "prompts.jsonl")}},
        "test_split": "test",
        "doc_to_text": "prompt",
        "doc_to_target": "gold",
        "target_delimiter": "",
    }
    if "options" in predictions[0]:
        return task | {"output_type": "multiple_choice", "doc_to_choice": "options", "metric_list": [{"metric": "acc"}]}
    limits = {"until": [STOP], "do_sample": False, "max_gen_toks": options.max_out_len}
    limits["min_new_tokens"] = options.min_out_len
    return task | {"output_type": "generate_until", "generation_kwargs": limits, "doc_to_target": "{{gold}}"}


def agreement(predictions, responses):
    """Whether they agree, and in words."""
    pairs = list(zip(predictions, responses, strict=True))
    if "options" not in predictions[0]:
        same = sum(line["prediction"].strip() == response[0].strip() for line, response in pairs)
        length = sum(line["output_tokens"] for line in predictions) / len(pairs)
        return same == len(pairs), f"{same} of {len(pairs)} replies are the same (mean {length:.0f} tokens)"
    gaps = [
        abs(value - float(their[0]))
        for line, response in pairs
        for value, their in zip(line["loglikelihoods"], response, strict=True)
    ]
    return max(gaps) <= TOLERANCE, f"{len(gaps)} log-likelihoods differ by at most {max(gaps):.1e}"


def race(options, name, words, batch_sizes):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (wall, cpu), predictions = ours(options, folder, words)
        print(f"{name}, {len(predictions)} questions\n  ais_bench: {wall:.1f} s ({cpu:.1f} s of CPU)", flush=True)
        task, times, agreed = task_for(options, folder, predictions), [], True
        for size in batch_sizes:
            seconds, responses = theirs(options, folder, task, size)
            same, verdict = agreement(predictions, responses)
            times, agreed = [*times, seconds], agreed and same
            print(f"  lm-eval, batch {size}: {seconds[0]:.1f} s ({seconds[1]:.1f} s of CPU); {verdict}", flush=True)
        best_wall, best_cpu = map(min, zip(*times, strict=True))
        print(f"  {best_wall / wall:.2f}x as fast ({best_cpu / cpu:.2f}x by CPU time)", flush=True)
        return agreed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lm-eval", required=True, type=Path, help="lm-eval's command")
    parser.add_argument("--data-dir", required=True, type=Path)
    parser.add_argument("--model", default=MODEL, help="already downloaded")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--mmlu", type=int, default=24, help="questions of each of two subjects")
    parser.add_argument("--mmlu-batch-sizes", type=int, nargs="+", default=[1, 4])
    parser.add_argument("--gsm8k", type=int, default=16, help="questions")
    parser.add_argument("--gsm8k-batch-sizes", type=int, nargs="+", default=[8, 16])
    parser.add_argument("--max-out-len", type=int, default=128)
    parser.add_argument("--min-out-len", type=int, default=64, help="a small model often ends its reply at once")
    parser.add_argument("--arc", type=int, default=0, help="questions, to compare options of several tokens too")
    options = parser.parse_args()
    options.lm_eval = options.lm_eval.absolute()
    mmlu = ["mmlu_ll_5_shot_str", "--subsets", *SUBJECTS]
    gsm8k = ["gsm8k_gen_4_shot_cot_str", "--max-out-len", options.max_out_len]
    gsm8k += ["--generation-kwargs", json.dumps({"min_new_tokens": options.min_out_len})]
    races = [
        ("5-shot MMLU likelihoods", mmlu, options.mmlu, options.mmlu_batch_sizes),
        ("4-shot GSM8K generation", gsm8k, options.gsm8k, options.gsm8k_batch_sizes),
        ("ARC-Challenge likelihoods", ["ARC_c_ll_0_shot_str", "--split", "validation"], options.arc, [8]),
    ]
    agreed = [
        race(options, name, ["--num-prompts", count, "--datasets", *words], batch_sizes)
        for name, words, count, batch_sizes in races
        if count
    ]
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
