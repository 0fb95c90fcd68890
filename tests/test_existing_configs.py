"""Configs and run folders that were written for AISBench or OpenCompass."""

import importlib
import json

import pytest
from support.command import ROOT
from support.quiz import quiz

from ais_bench.benchmark import run

PATHS = {
    "datasets": "CustomDataset OptionSimAccEvaluator GSM8KDataset MMLUDataset MATHEvaluator SyntheticDataset HFDataset",
    "datasets.base": "BaseDataset BaseJDGDataset",
    "datasets.utils.datasets": "get_data_path",
    "datasets.utils.llm_judge": "get_a_or_b LLMJudgeCorrectEvaluator LLMJudgeDataset",
    "openicl.icl_retriever": "ZeroRetriever FixKRetriever BaseRetriever",
    "openicl.icl_retriever.icl_random_retriever": "RandomRetriever",
    "openicl.icl_prompt_template": "PromptTemplate MultiTurnPromptTemplate BasePromptTemplate",
    "openicl.icl_inferencer": "GenInferencer PPLInferencer BaseInferencer BaseApiInferencer BaseLocalInferencer",
    "openicl.icl_evaluator": "AccEvaluator RougeEvaluator AccwithDetailsEvaluator MATHEvaluator BaseEvaluator",
    "models": "VLLMCustomAPIChatStream VLLMCustomAPIOld MindieStreamApi HuggingFaceCausalLM BaseAPIModel BaseModel",
    "models.output": "Output RequestOutput",
    "models.api_models.base_api": "BaseAPIModel",
    "models.api_models.tgi_api": "TGICustomAPI",
    "models.api_models.triton_api": "TritonCustomAPI",
    "models.api_models.mindie_stream_api": "MindieStreamApi",
    "partitioners": "NaivePartitioner SizePartitioner",
    "runners.local_api": "LocalAPIRunner",
    "tasks": "OpenICLInferTask OpenICLApiInferTask OpenICLEvalTask",
    "summarizers": "DefaultSummarizer DefaultPerfSummarizer",
    "calculators": "DefaultPerfMetricCalculator StablePerfMetricCalculator",
    "utils.prompt": "PromptList",
    "utils.text_postprocessors": "first_option_postprocess",
    "utils.model_postprocessors": "extract_non_reasoning_content",
    "global_consts": "WORKERS_NUM REQUEST_TIME_OUT",
}


@pytest.mark.parametrize("path", PATHS)
def test_aisbenchs_import_paths(path):
    module = importlib.import_module(f"ais_bench.benchmark.{path}")
    assert [name for name in PATHS[path].split() if not hasattr(module, name)] == []


OPENCOMPASS = """
from opencompass.datasets import CustomDataset, GSM8KDataset, HFDataset, generic_llmjudge_postprocess
from opencompass.datasets.gsm8k import Gsm8kEvaluator, gsm8k_dataset_postprocess, gsm8k_postprocess
from opencompass.evaluator import CascadeEvaluator, GenericLLMEvaluator
from opencompass.models import OpenAISDK
from opencompass.openicl import AccEvaluator, GenInferencer, PromptTemplate, ZeroRetriever
from opencompass.openicl.icl_raw_prompt_template import RawPromptTemplate
from opencompass.partitioners import NumWorkerPartitioner
from opencompass.runners import LocalRunner, SlurmRunner
from opencompass.tasks import OpenICLInferTask
from helpers import last_word

roles = dict(round=[dict(role="HUMAN", api_role="HUMAN"), dict(role="BOT", api_role="BOT", generate=True)])
models = [dict(type=OpenAISDK, path="org/m", key="EMPTY", openai_api_base="URL/v1", meta_template=roles,
               query_per_second=1000, max_out_len=64, max_seq_len=4096, batch_size=8)]
infer = dict(partitioner=dict(type=NumWorkerPartitioner, num_worker=2),
             runner=dict(type=LocalRunner, max_num_workers=2, task=dict(type=OpenICLInferTask)))
common = dict(
    reader_cfg=dict(input_columns=["question"], output_column="answer"),
    infer_cfg=dict(
        prompt_template=dict(type=RawPromptTemplate, messages=[dict(role="user", content="{question}")]),
        retriever=dict(type="opencompass.openicl.icl_retriever.ZeroRetriever"),
        inferencer=dict(type=GenInferencer, max_out_len=512),
    ),
)
"""
HELPERS = """
from opencompass.registry import TEXT_POSTPROCESSORS

@TEXT_POSTPROCESSORS.register_module("last")
def last_word(text):
    return text.split()[-1]
"""
ROWS = [dict(question=f"question {n} <<{said}>>", answer=f"#### {n}") for n, said in enumerate(("0", "one", "7"))]


def opencompass(bench, server, then):
    bench.write("helpers.py", HELPERS)
    for split in ("train", "test"):
        bench.write(f"data/gsm8k/{split}.jsonl", "\n".join(map(json.dumps, ROWS)))
    return bench.write("eval.py", OPENCOMPASS.replace("URL", server.url) + then)


def test_an_opencompass_config_runs_unchanged(bench, serve):
    then = """
eval_cfg = dict(evaluator=dict(type=Gsm8kEvaluator), pred_postprocessor=dict(type="last"), pred_role="BOT",
                dataset_postprocessor=dict(type=gsm8k_dataset_postprocess))
datasets = [
    dict(abbr="gsm8k", type=GSM8KDataset, path="opencompass/gsm8k", eval_cfg=eval_cfg, **common),
    dict(abbr="hf", type=HFDataset, path="json", data_files="./data/gsm8k/test.jsonl", split="train",
         eval_cfg=eval_cfg, **common),
]
"""
    done = bench(opencompass(bench, serve(), then), env={"HF_HOME": str(bench.folder / "hf")})
    assert [round(done.row(name, model="m")["value"]) for name in ("gsm8k", "hf")] == [33, 33]
    assert "`SlurmRunner`" in done.stderr


@pytest.mark.parametrize("cascade", [False, True])
def test_an_llm_evaluator_becomes_a_judge(bench, serve, cascade):
    then = f"""
ask = dict(round=[dict(role="HUMAN", prompt="{{prediction}} for {{obj_gold}}")])
judge = dict(type=GenericLLMEvaluator, prompt_template=dict(type=PromptTemplate, template=ask), judge_cfg=dict(),
             dataset_cfg=dict(type=CustomDataset), dict_postprocessor=dict(type=generic_llmjudge_postprocess))
both = dict(type=CascadeEvaluator, llm_evaluator=judge, rule_evaluator=dict(type=AccEvaluator), parallel=False)
eval_cfg = dict(evaluator={"both" if cascade else "judge"}, pred_postprocessor=dict(type=last_word),
                dataset_postprocessor=dict(type=gsm8k_dataset_postprocess))
datasets = [dict(abbr="q", type=CustomDataset, path="data/gsm8k/test.jsonl", eval_cfg=eval_cfg, mode="singlescore",
                 **common)]
summarizer = dict(dataset_abbrs=["all"], summary_groups=[dict(name="all", subsets=["q"])])
"""
    judge = serve(lambda asked: "B" if "7" in asked.prompt else "A")
    env = {"OC_JUDGE_API_BASE": judge.url, "OC_JUDGE_MODEL": "j"}
    assert round(bench(opencompass(bench, serve(), then), env=env).row("all")["value"]) == 67
    assert {asked.prompt for asked in judge.asked} == {"one for 1", "7 for 2"} | (set() if cascade else {"0 for 0"})


@pytest.mark.parametrize(
    ("module", "name", "use"),
    [
        ("opencompass.models", "TurboMindModel", "model['type'] = {}"),
        ("opencompass.openicl.icl_retriever", "MDLRetriever", "class Mine({}): pass"),
        ("ais_bench.benchmark.datasets.g_edit", "GEditDataset", "dataset['type'] = {}"),
        ("ais_bench.benchmark.datasets.g_edit", "GEditEvaluator", "{}('x')"),
    ],
)
def test_a_component_that_we_lack_gets_one_line(bench, module, name, use):
    config = quiz(bench, "unused", 1, f"from {module} import {name}\n{use.format(name)}")
    (line,) = bench(config, status=2).stderr.splitlines()
    assert f"`{name}`" in line and "quiz.py, line" in line


def test_predictions_that_aisbench_wrote_are_scored(bench):
    replies = {2: "Answer: A</think>Answer: C", 0: "Answer: A", 1: "Answer: D"}
    lines = [
        dict(data_abbr="quiz", id=n, success=True, uuid=f"{n:032x}", origin_prompt="...", prediction=text, gold="A")
        for n, text in replies.items()
    ]
    bench.write("outputs/default/20260101_000000/predictions/m/quiz.jsonl", "\n".join(map(json.dumps, lines)) + "\n")
    assert round(bench(quiz(bench, "unused", 3), "--mode", "eval", "--reuse").row()["value"]) == 67


def test_predictions_to_other_rows_get_no_score(bench):
    asked = [f"question {n} <<{'ABC'[n]}>>" for n in (2, 1, 0)]
    lines = [
        dict(data_abbr="quiz", id=n, success=True, uuid=f"{n:032x}", origin_prompt=text, prediction="A", gold=text[-3])
        for n, text in enumerate(asked)
    ]
    bench.write("outputs/default/20260101_000000/predictions/m/quiz.jsonl", "\n".join(map(json.dumps, lines)) + "\n")
    done = bench(quiz(bench, "unused", 3), "--mode", "eval", "--reuse", status=1)
    assert done.row()["value"] is None and "2 stored answers are to other prompts" in done.stderr


def test_a_copy_of_a_shipped_config_finds_the_files_that_it_imports(bench, data):
    bench.write("configs/datasets/mine.py", (ROOT / "configs/datasets/mmlu/mmlu.py").read_text(encoding="utf-8"))
    done = bench("--models", "vllm_api_general_chat", "--datasets", "mine", "--data-dir", data, "--dry-run")
    assert "14,042 requests" in done.stdout and "mmlu_gen_5_shot_chat_prompt.py" in done.stderr


def test_a_recipe_pins_its_settings_on_another_model(serve, data, tmp_path):
    server = serve()
    common = dict(url=server.url, data_dir=data, num_prompts=1, repeats=1, mode="infer", work_dir=tmp_path)
    run(recipe="deepseek_r1_gpqa", models="vllm_api_general_chat", generation_kwargs={"top_p": 0.5}, **common)
    body = server.bodies[-1]
    assert (body["temperature"], body["top_p"], body["max_tokens"], body["stream"]) == (0.6, 0.5, 32768, False)
    run(recipe="phi3_mmlu_val", models="vllm_api_general_chat", **common)
    assert not {"temperature", "max_tokens"} & set(server.bodies[-1])
