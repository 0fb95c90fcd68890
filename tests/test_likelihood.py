"""PPLInferencer and LLInferencer, and the shipped configs that use them, on a server that scores characters."""

import re

import pytest
from aiohttp import web
from support.quiz import quiz
from support.server import error

from ais_bench import benchmark
from ais_bench.benchmark.errors import ConfigError

IMPORTS = """
from ais_bench.benchmark.openicl.icl_inferencer import LLInferencer, PPLInferencer
model["type"] = VLLMCustomAPI
del eval_cfg["pred_postprocessor"]
"""


def echo(asked):
    """A token is two characters. One with an `x` costs 9, one with a `y` 1.5, and any other 1."""
    tokens = [asked.prompt[start : start + 2] for start in range(0, len(asked.prompt), 2)]
    values = [None, *(-9 if "x" in token else -1.5 if "y" in token else -1 for token in tokens[1:])]
    logprobs = {"tokens": [*tokens, "."], "token_logprobs": [*values, -1]}
    choice = {"index": 0, "text": asked.prompt + ".", "finish_reason": "length", "logprobs": logprobs}
    return web.json_response({"choices": [choice], "usage": {"prompt_tokens": len(tokens), "completion_tokens": 1}})


def one_row(bench, server, row, template, inferencer):
    then = f"rows[:] = [{row!r}]\ninfer_cfg['prompt_template']['template'] = {template!r}\n"
    return quiz(bench, server, 1, IMPORTS + then + f"infer_cfg['inferencer'] = {inferencer}")


def scored(bench, server, row, template, inferencer, status=0):
    return bench(one_row(bench, server, row, template, inferencer), status=status)


def test_ppl_takes_the_lowest_mean_over_the_whole_text(bench, serve):
    templates = {0: "{question}aaaaaayy", 1: "{question}yy", 2: "{question}xx"}
    run = scored(bench, serve(echo), dict(question="qqqq", answer=0), templates, "dict(type=PPLInferencer)")
    (line,) = run.predictions()
    assert line["ppl_list"] == [{"label": 0, "ppl": 1.1}, {"label": 1, "ppl": 1.25}, {"label": 2, "ppl": 5}]
    assert (line["prediction"], line["origin_prompt"], line["options"]) == (0, "qqqq", ["aaaaaayy", "yy", "xx"])
    assert run.csv[1][3:] == ["ppl", "100.00"]


@pytest.mark.parametrize("normalize, label", [(None, "A"), ("tokens", "B"), ("characters", "C")])
def test_ll_takes_the_likeliest_continuation(bench, serve, normalize, label):
    # Log-likelihoods -1.5, -2 and -3.5; tokens 1, 2 and 3; characters 1, 2 and 5.
    row = dict(question="qqqq", choices=["y", "aa", "aaaay"], answer="B")
    inferencer = f"dict(type=LLInferencer, continuations='choices', normalize={normalize!r})"
    (line,) = scored(bench, serve(echo), row, "{question}{answer}", inferencer).predictions()
    assert (line["loglikelihoods"], line["token_counts"]) == ([-1.5, -2, -3.5], [1, 2, 3])
    assert (line["prediction"], line["origin_prompt"]) == (label, "qqqq")


def test_ll_scores_only_the_cont_column_of_whole_texts(bench, serve):
    row, templates = dict(question="qq", cont=" end", answer="A"), dict(A="qqxxxx{cont}", B="qqa{cont}yy")
    (line,) = scored(bench, serve(echo), row, templates, "dict(type=LLInferencer)").predictions()
    assert line["loglikelihoods"][0] == -2 and line["prediction"] == "A"


def test_a_text_over_the_context_length_is_rejected(bench, serve):
    server = serve(lambda asked: error(400, "This model's maximum context length is 2 tokens."))
    run = scored(bench, server, dict(question="q", answer="A"), dict(A="a", B="b"), "dict(type=PPLInferencer)", 1)
    assert run.row()["rejected"] == 1


@pytest.mark.parametrize(
    "template, inferencer, words",
    [
        ("{question}", "dict(type=PPLInferencer)", "a template for each label"),
        ({0: "a", 1: "b"}, "dict(type=PPLInferencer)", "the labels are 0, 1"),
        (dict(A="a", B="b"), "dict(type=PPLInferencer, labels=['A', 'C'])", "no entry for the label 'C'"),
        (dict(A="a", B="b"), "dict(type=LLInferencer)", "`cont`"),
        ("{question}", "dict(type=LLInferencer, continuations='question')", "not a list of options"),
        ("{question}", "dict(type=LLInferencer, continuations=dict(A='a'), normalize='bytes')", "'characters'"),
    ],
)
def test_a_bad_config_is_refused_before_any_request(bench, serve, template, inferencer, words):
    server = serve(echo)
    config = one_row(bench, server, dict(question="q", answer="A"), template, inferencer)
    with pytest.raises(ConfigError, match=re.escape(words)):
        benchmark.run(config=bench.folder / config, work_dir=bench.folder)
    assert not server.asked


SUBJECTS, VALIDATION = ["--subsets", "anatomy", "computer_network"], ["--split", "validation"]
# For each config: its dataset; the words before an answer, and how often the prompt has them; the second option.
SUBJECTS_BY_PERPLEXITY = {
    "mmlu_ppl_0_shot_str": ("*mmlu_anatomy", "\nAnswer: ", 1, "B"),
    "ceval_ppl_0_shot_str": ("ceval*", "\n答案：", 1, "B"),
    "cmmlu_ppl_0_shot_cot_chat_prompt": ("cmmlu*", "\n答案是：", 1, "B"),
}
SUBJECTS_BY_LETTER = {
    "mmlu_ll_5_shot_str": ("*mmlu_anatomy", "\nAnswer:", 6, " B"),
    "ceval_ll_5_shot_str": ("ceval*", "\n答案：", 6, "B"),
    "cmmlu_ll_5_shot_str": ("cmmlu*", "\n答案是：", 6, "B"),
}
TEXTS_BY_PERPLEXITY = {
    "ARC_c_ppl_0_shot_str": ("ARC-c", "\nAnswer: ", 1, None),
    "ARC_e_ppl_0_shot_str": ("ARC-e", "\nAnswer: ", 1, None),
    "piqa_ppl_0_shot_str": ("piqa", "\nAnswer: ", 1, None),
    "hellaswag_ppl_0_shot_chat_prompt": ("hellaswag", "\nAnswer:", 0, None),
}
TEXTS_BY_CONTINUATION = {
    "ARC_c_ll_0_shot_str": ("ARC-c", "\nAnswer:", 1, None),
    "ARC_e_ll_0_shot_str": ("ARC-e", "\nAnswer:", 1, None),
    "piqa_ll_0_shot_str": ("piqa", "\nAnswer:", 1, None),
    "hellaswag_ll_0_shot_str": ("hellaswag", "\nAnswer:", 0, None),
}


@pytest.mark.parametrize(
    "configs, words",
    [
        (SUBJECTS_BY_PERPLEXITY, SUBJECTS),
        (SUBJECTS_BY_LETTER, SUBJECTS),
        (TEXTS_BY_PERPLEXITY, VALIDATION),
        (TEXTS_BY_CONTINUATION, VALIDATION),
        ({"gpqa_ppl_0_shot_str": ("GPQA*", "\nThe correct answer is (", 1, "B")}, []),
    ],
)
def test_the_shipped_configs_score_real_rows(bench, serve, data, configs, words):
    bench.write("hellaswag/hellaswag.jsonl", (data / "hellaswag/validation_preprocessed.jsonl").read_text("utf-8"))
    for name in ("mmlu", "ceval", "cmmlu", "gpqa", "arc", "piqa"):
        (bench.folder / name).symlink_to(data / name)
    model = ["--models", "vllm_api_general", "--url", serve(echo).url]
    run = bench(*model, "--datasets", *configs, "--data-dir", bench.folder, "--num-prompts", 3, *words)
    for dataset, ending, answers, option in configs.values():
        lines = run.predictions(dataset)
        row, right = run.row(lines[0]["data_abbr"]), sum(line["prediction"] == line["gold"] for line in lines)
        assert (row["value"], row["unparsed"]) == (pytest.approx(100 * right / 3, abs=0.01), 0)
        for line in lines:
            gold, labels = line["gold"], [each["label"] for each in line["ppl_list"]]
            endings, options = line["origin_prompt"].count(ending), line["options"]  # GPQA's text must not reach a log
            assert gold in labels and len(set(options)) > 1
            assert endings == answers and option in (None, options[1])
