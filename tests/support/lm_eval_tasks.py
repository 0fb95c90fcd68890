"""Tasks that lm-eval ships, pointed at the shared data by a group that overrides where their data is."""

import json

from .command import json_lines
from .sources import jsonl, table

GENERATION = ["gsm8k", "gsm8k_cot", "gsm8k_cot_self_consistency", "triviaqa", "mmlu_anatomy_generative"]
CHOICE = ["arc_easy", "arc_challenge", "piqa", "winogrande", "social_iqa", "mmlu_anatomy", "mmlu_virology"]
LIKELIHOOD = ["lambada_openai", "wikitext"]


def mmlu_rows(data, subject, split):
    records = table(data / f"mmlu/{split}/{subject}_{split}.csv")
    return [dict(question=r[0], subject=subject, choices=r[1:5], answer="ABCD".index(r[5])) for r in records]


def _rows(data, task):
    if task.startswith("gsm8k"):
        return json_lines(data / "gsm8k/test.jsonl")
    if task.startswith("mmlu"):
        return mmlu_rows(data, task.split("_")[1], "test")
    if task.startswith("arc"):
        return json_lines(data / f"arc/ARC-{task[4:].title()}-validation.jsonl")
    if task == "piqa":
        labels = (data / "piqa/valid-labels.lst").read_text().split()
        return [row | {"label": int(n)} for row, n in zip(json_lines(data / "piqa/valid.jsonl"), labels, strict=True)]
    if task == "triviaqa":
        rows = json_lines(data / "triviaqa/triviaqa_sm_sub.jsonl")
        return [dict(question=r["context"][10:-8], answer=dict(value=r["answer"], aliases=r["aliases"])) for r in rows]
    if task in LIKELIHOOD:
        texts = [f"{r['context']} {r['continuation']}" for r in json_lines(data / "lambada/lambada_openai.jsonl")]
        return [{"text": text, "page": text * 7} for text in texts]
    return json_lines(data / f"{'siqa' if task == 'social_iqa' else task}/validation.jsonl")


def write_group(folder, data, tasks, size, name="local"):
    """Each task gets `size` documents to be scored, and others as examples. Returns the group's file."""
    members = []
    for task in tasks:
        rows, files = _rows(data, task), {}
        for split in ("test", "validation", "train", "dev"):
            (file := folder / f"{task}-{split}.jsonl").write_bytes(
                jsonl(rows[-12:] if split in ("train", "dev") else rows[:size])
            )
            files[split] = str(file)
        members.append(dict(task=task, dataset_path="json", dataset_name=None, dataset_kwargs=dict(data_files=files)))
        members[-1] |= {"repeats": 16} if task.endswith("consistency") else {}
    choices = [member for member in members if member["task"] in CHOICE]
    averaged = dict(group="choices", task=choices, aggregate_metric_list=[dict(metric="acc", weight_by_size=True)])
    group = dict(
        group=name, task=[*([averaged] if choices else []), *(each for each in members if each not in choices)]
    )
    (folder / f"{name}.yaml").write_text(json.dumps(group))
    return folder / f"{name}.yaml"
