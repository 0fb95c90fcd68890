"""How each client is told to do a race's work. A function writes its files, and returns its command's arguments."""

import csv
import json
from pathlib import Path

from huggingface_hub import snapshot_download

ASK = "End with the line 'Answer: $LETTER'."
PROMPT = "{input}\n\nA) {A}\nB) {B}\nC) {C}\nD) {D}\n\n" + ASK
PATTERN = "Answer: ([A-D])"
MMENGINE_CONFIG = """\
from {package}.datasets import MMLUDataset
from {package}.models import {model_class}
from {package}.openicl.icl_evaluator import AccEvaluator
from {package}.openicl.icl_inferencer import GenInferencer
from {package}.openicl.icl_prompt_template import PromptTemplate
from {package}.openicl.icl_retriever import ZeroRetriever
from {package}.{postprocessors} import match_answer_pattern

models = [dict(type={model_class}, **{model!r})]
infer_cfg = dict(
    prompt_template=dict(type=PromptTemplate, template=dict(round=[dict(role="HUMAN", prompt={prompt!r})])),
    retriever=dict(type=ZeroRetriever),
    inferencer=dict(type=GenInferencer),
)
extractor = dict(type=match_answer_pattern, answer_pattern={pattern!r})
eval_cfg = dict(evaluator=dict(type=AccEvaluator), pred_postprocessor=extractor)
reader_cfg = dict(input_columns=["input", "A", "B", "C", "D"], output_column="target", train_split="dev")
stages = dict(reader_cfg=reader_cfg, infer_cfg=infer_cfg, eval_cfg=eval_cfg)
datasets = [
    dict(abbr=name, name=name, type=MMLUDataset, path={path!r}, **stages)
    for name in {names!r}
]
"""
INSPECT_TASK = f"""\
import inspect_ai as ai
from inspect_ai import dataset, scorer, solver, task

@task
def race():
    questions = dataset.json_dataset("questions.jsonl", dataset.FieldSpec(input="prompt", target="target"))
    return ai.Task(questions, solver=solver.generate(), scorer=scorer.pattern({PATTERN!r}))
"""


def write_csv(name, records):
    Path(name).parent.mkdir(exist_ok=True)
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows(records)


def write_prompts(subjects):
    rows = (row for own in subjects.values() for row in own)
    lines = (json.dumps({"prompt": PROMPT.format(**row), "target": row["target"]}) + "\n" for row in rows)
    Path("questions.jsonl").write_text("".join(lines))


def write_config(subjects, **keys):
    for name, rows in subjects.items():
        for split, own in (("dev", rows[:5]), ("test", rows)):
            write_csv(f"{split}/{name}_{split}.csv", (row.values() for row in own))
    text = MMENGINE_CONFIG.format(prompt=PROMPT, pattern=PATTERN, path=str(Path.cwd()), names=list(subjects), **keys)
    Path("race.py").write_text(text)
    return ["race.py", "-w", "out"]


def ours(subjects, url, work):
    model = dict(attr="service", abbr="m", model="yardstick", path="", stream=work.stream, max_out_len=32768)
    model |= dict(host_ip="127.0.0.1", host_port=int(url.rpartition(":")[2]), batch_size=work.concurrency)
    model["generation_kwargs"] = {}  # AISBench needs the key
    keys = dict(model_class="VLLMCustomAPIChat", postprocessors="utils.postprocess.text_postprocessors")
    words = write_config(subjects, package="ais_bench.benchmark", model=model, **keys)
    with open("race.py", "a") as config:
        config.write('summarizer = dict(attr="accuracy")\n')
    return words


def aisbench(subjects, url, work):
    return [*ours(subjects, url, work), *(["--merge-ds"] if len(subjects) > 1 else [])]


def opencompass(subjects, url, work):
    """Its debug mode runs tasks in one process, and is its fastest. It needs a tokenizer, from the hub's cache."""
    tokenizer = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.txt"])
    model = dict(abbr="m", path="yardstick", key="none", openai_api_base=f"{url}/v1", max_out_len=32768, mode="none")
    model |= dict(batch_size=work.questions, max_workers=work.concurrency, query_per_second=10**6, max_seq_len=10**5)
    model["tokenizer_path"] = tokenizer
    keys = dict(model_class="OpenAISDK", postprocessors="utils.text_postprocessors")
    return [*write_config(subjects, package="opencompass", model=model, **keys), "--debug"]


def floor(subjects, url, work):
    write_prompts(subjects)
    return [Path(__file__).resolve().with_name("floor.py"), url, "questions.jsonl", work.concurrency, work.stream]


def lmeval(subjects, url, work):
    write_prompts(subjects)
    task = dict(task="race", dataset_path="json", dataset_kwargs={"data_files": "questions.jsonl"}, test_split="train")
    task |= dict(output_type="generate_until", doc_to_text="prompt", doc_to_target="target")
    task["generation_kwargs"] = dict(until=[], max_gen_toks=32768)
    task["filter_list"] = [
        dict(name="f", filter=[dict(function="regex", regex_pattern=PATTERN), dict(function="take_first")])
    ]
    task["metric_list"] = [dict(metric="exact_match", aggregation="mean", higher_is_better=True)]
    Path("race.yaml").write_text(json.dumps(task))
    model = f"model=yardstick,base_url={url}/v1/chat/completions,num_concurrent={work.concurrency}"
    words = f"--model local-chat-completions --model_args {model} --include_path . --tasks race"
    return [*words.split(), "--apply_chat_template", "--log_samples", "--output_path", "out"]


def ours_lmeval(subjects, url, work):
    """Our engine on the task file that lm-eval gets."""
    lmeval(subjects, url, work)
    return f"--url {url} --batch-size {work.concurrency} --datasets lm_eval:race.yaml --apply-chat-template".split()


def inspect(subjects, url, work):
    write_prompts(subjects)
    Path("task.py").write_text(INSPECT_TASK)
    words = f"eval task.py --model openai-api/local/yardstick --model-base-url {url}/v1 --display plain"
    return [*words.split(), "--max-connections", work.concurrency, *(["-M", "stream=true"] if work.stream else [])]


def evalscope(subjects, url, work):
    for name, rows in subjects.items():
        write_csv(f"mcq/{name}_val.csv", [["question", *"ABCD", "answer"], *(row.values() for row in rows)])
    source = dict(local_path="mcq", subset_list=list(subjects), prompt_template="{question}\n\n{choices}\n\n" + ASK)
    words = f"eval --eval-type openai_api --model yardstick --api-url {url}/v1 --api-key none --datasets general_mcq"
    settings = {"--dataset-args": {"general_mcq": source}, "--generation-config": {"stream": work.stream}}
    flags = (word for flag, value in settings.items() for word in (flag, json.dumps(value)))
    return [*words.split(), *flags, "--eval-batch-size", work.concurrency]


CLIENTS = {
    client.__name__: client for client in (ours, ours_lmeval, floor, aisbench, opencompass, lmeval, inspect, evalscope)
}
