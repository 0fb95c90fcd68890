"""What releases promised: their run folders open whole, and their import paths work."""

import importlib
import shutil

import pytest
from support.command import ROOT, Run

FORMAT_1 = ROOT / "tests/pins/format1"
# folder -> what it was run with, and its score
FINISHED = {
    "plain": (["plain.py"], 66.67),
    "repeated": (["plain.py", "--repeats", 3], 77.78),
    "judged": (["--models", "vllm_api_general_chat", "--custom-dataset-path", "open.jsonl"], 75),
}
IMPORTS = {
    "": "run",
    "calculators": "DefaultPerfMetricCalculator StablePerfMetricCalculator",
    "cli.main": "main",
    "datasets": "BaseDataset CustomDataset HFDataset GPQADataset GPQA_Simple_Eval_postprocess MMLU_SUBJECTS get_a_or_b"
    " MATHEvaluator OptionSimAccEvaluator SyntheticDataset ShareGPTEvaluator LCBCodeGenerationDataset",
    "datasets.base": "BaseDataset BaseJDGDataset",
    "datasets.utils.datasets": "get_data_path",
    "datasets.utils.llm_judge": "get_a_or_b LLMJudgeCorrectEvaluator LLMJudgeDataset",
    "errors": "BenchError ConfigError RunError",
    "global_consts": "WORKERS_NUM",
    "models": "BaseAPIModel BaseModel VLLMCustomAPIChat VLLMCustomAPIOld OpenAISDK AzureOpenAIChat HuggingFace",
    "models.api_models.base_api": "BaseAPIModel",
    "models.api_models.mindie_stream_api": "MindieStreamApi",
    "models.api_models.tgi_api": "TGICustomAPI TGICustomAPIStream",
    "models.api_models.triton_api": "TritonCustomAPI TritonCustomAPIStream",
    "models.api_models.vllm_custom_api": "VLLMCustomAPI VLLMCustomAPIStream",
    "models.api_models.vllm_custom_api_chat": "VLLMCustomAPIChat VLLMCustomAPIChatStream",
    "models.output": "Output RequestOutput",
    "openicl.icl_evaluator": "BaseEvaluator SampleEvaluator AccEvaluator",
    "openicl.icl_inferencer": "BaseInferencer BaseApiInferencer BaseLocalInferencer GenInferencer PPLInferencer",
    "openicl.icl_inferencer.icl_base_api_inferencer": "BaseApiInferencer",
    "openicl.icl_inferencer.icl_base_local_inferencer": "BaseLocalInferencer",
    "openicl.icl_inferencer.output_handler.gen_inferencer_output_handler": "GenInferencerOutputHandler",
    "openicl.icl_prompt_template": "BasePromptTemplate PromptTemplate MultiTurnPromptTemplate",
    "openicl.icl_raw_prompt_template": "RawPromptTemplate",
    "openicl.icl_retriever": "BaseRetriever ZeroRetriever FixKRetriever RandomRetriever BM25Retriever",
    "partitioners": "NaivePartitioner SizePartitioner NumWorkerPartitioner",
    "records": "Grade",
    "registry": "LOAD_DATASET TEXT_POSTPROCESSORS ICL_EVALUATORS ICL_RETRIEVERS ICL_INFERENCERS ICL_PROMPT_TEMPLATES"
    " MODELS PARTITIONERS RUNNERS TASKS SUMMARIZERS PERF_METRIC_CALCULATORS",
    "runners": "LocalRunner RayRunner",
    "runners.local_api": "LocalAPIRunner",
    "summarizers": "DefaultSummarizer DefaultPerfSummarizer",
    "tasks": "OpenICLInferTask OpenICLApiInferTask OpenICLEvalTask",
    "utils.model_postprocessors": "extract_non_reasoning_content",
    "utils.postprocess.model_postprocessors": "extract_non_reasoning_content",
    "utils.postprocess.text_postprocessors": "first_option_postprocess",
    "utils.prompt": "PromptList",
    "utils.text_postprocessors": "first_option_postprocess",
}


@pytest.fixture
def released(bench):
    """`released(folder, ...)` runs the command on a copy of that folder."""
    shutil.copytree(FORMAT_1, bench.folder, dirs_exist_ok=True)

    def run(folder, *words, status=0):
        done = bench(*words, "--work-dir", folder, "--reuse", status=status)
        return Run(done.status, done.stdout, done.stderr, bench.folder / folder)

    return run


@pytest.mark.parametrize("module", IMPORTS)
def test_an_import_path_works(module):
    found = importlib.import_module(f"ais_bench.benchmark.{module}".rstrip("."))
    assert [name for name in IMPORTS[module].split() if not hasattr(found, name)] == []


@pytest.mark.parametrize("folder", FINISHED)
def test_a_finished_run_redraws_rescores_resumes_and_compares(bench, serve, released, folder):
    words, score = FINISHED[folder]
    server, judge = serve(), serve(model="judge-model")
    words = [*words, "--url", server.url, *(["--judge-url", judge.url] if folder == "judged" else [])]
    for mode in ("viz", "eval", "all"):
        run = released(folder, *words, "--mode", mode)
        assert run.row()["value"] == pytest.approx(score, abs=0.005)
        assert run.summary_file(".html").stat().st_size
    assert not server.asked and not judge.asked
    assert f"{score:.2f}" in bench("--compare", FORMAT_1 / folder, folder).stdout


def test_a_conversation_goes_on_at_the_turn_that_failed(serve, released):
    server = serve()
    run = released("conversation", "conversation.py", "--url", server.url)
    assert [asked.prompt for asked in server.asked] == ["question 1, turn 3 <<B>>"]
    assert (run.row()["value"], run.row()["output_tokens"]) == (100, 45)
    assert not list(run.folder.glob("predictions/m/unfinished/*"))


def test_a_load_test_redraws_and_compares(bench, released):
    (row,) = released("load", "--mode", "perf_viz").summary["rows"]
    assert (row["samples"], row["failed"], round(row["common"]["Request Throughput"], 2)) == (40, 0, 1502.82)
    assert "none of the figures" in bench("--compare", FORMAT_1 / "load", "load").stdout
