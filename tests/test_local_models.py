"""Local models through the command: tiny random ones, and SmolLM2 itself."""

import json
import os
import re
import shutil
import signal
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.command import require
from support.quiz import quiz

from ais_bench import benchmark
from ais_bench.benchmark.errors import ConfigError

if not find_spec("torch"):
    pytest.skip("the `hf` extra is not installed", allow_module_level=True)

import transformers
from support import tiny

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LOCAL = """
from ais_bench.benchmark.models import HuggingFaceBaseModel, HuggingFacewithChatTemplate
from ais_bench.benchmark.openicl.icl_inferencer import LLInferencer
model = dict(type=HuggingFacewithChatTemplate, abbr="m", path={path!r}, max_out_len=8)
models = [model]
{then}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("tiny"))


def local_quiz(bench, path, size=6, then=""):
    return quiz(bench, "", size, LOCAL.format(path=str(path), then=then))


def replies(run):
    return [
        (line["id"], line["repeat"], line["reasoning"] if "reasoning" in line else line["prediction"])
        for line in run.predictions()
    ]


def test_the_demo(bench):
    run = bench("--models", "hf_demo", "--datasets", "demo", "--num-prompts", 4, "--max-out-len", 16)
    assert run.summary["complete"] and run.row("demo")["samples"] == 4
    assert run.row("demo")["value"] >= 75
    assert "Pacific" in run.predictions()[1]["prediction"]


def test_a_real_model_agrees_with_lm_eval_and_with_unbatched_generation(bench):
    # From HFLM.loglikelihood of lm-eval 0.4.13, in float32.
    recorded = {
        "Question: What do bees make?\nAnswer:": {" honey": -8.78757, " a great deal of noise": -29.60089},
        "Which is a fish?\nA. owl\nB. cod\nAnswer: ": {"A": -3.23729, "B": -3.36285},
        "水的化学式是\nA. H2O\nB. CO2\n答案：": {"A": -1.46321, "B": -2.39334},
        "def add(a, b):\n": {"    return a + b": -1.22619, "    return a - b": -7.52205},
    }
    shots = "".join(f"Q: What is {n} plus {n}?\nA: It is {2 * n}.\n\n" for n in (2, 3, 5))
    prompts = [shots + f"Q: {text}?\nA:" for text in ("What is 7 plus 1", "Why is the sky blue on a clear day", "Who")]
    rows = [dict(question=prompt, first=a, second=b, answer="A") for prompt, (a, b) in recorded.items()]
    then = f"""
class Rows(BaseDataset):
    load = staticmethod(lambda rows: rows)

model.update(type=HuggingFaceBaseModel, dtype="float32", max_out_len=10)
scoring = dict(infer_cfg, inferencer=dict(type=LLInferencer, continuations=dict(A="{{first}}", B="{{second}}")))
datasets = [
    dict(dataset, type=Rows, abbr="scored", rows={rows!r}, infer_cfg=scoring),
    dict(dataset, type=Rows, abbr="written", rows=[dict(question=text, answer="") for text in {prompts!r}]),
]"""
    run = bench(local_quiz(bench, SMOL, then=then))
    found = [line["loglikelihoods"] for line in run.predictions("scored")]
    assert found == [pytest.approx(list(options.values()), abs=1e-3) for options in recorded.values()]
    alone = transformers.pipeline("text-generation", SMOL, dtype="float32", device="cpu")
    settings = dict(max_new_tokens=10, do_sample=False, return_full_text=False, clean_up_tokenization_spaces=False)
    wanted = [alone(prompt, **settings)[0]["generated_text"] for prompt in prompts]
    assert [line["prediction"] for line in run.predictions("written")] == wanted


@pytest.mark.parametrize("others", ["", "no_repeat_ngram_size=7"], ids=["batched", "by transformers"])
def test_each_benchmark_is_sampled_as_its_protocol_says(bench, folder, others):
    def ask(model_keys="", temperature=None):
        then = f"model['generation_kwargs'] = dict(seed=7, {model_keys}{others})\n"
        then += "for n, row in enumerate(rows): row['category'] = 'cold' if n < 2 else 'hot'\n"
        then += f"infer_cfg['sampling'] = dict(temperature={temperature})" if temperature else ""
        return replies(bench(local_quiz(bench, folder, 4, then)))

    greedy, sampled = ask(), ask("temperature=1.5, ")
    assert not set(greedy) & set(sampled)
    assert ask(temperature=dict(cold=0, hot=1.5)) == greedy[:2] + sampled[2:]
    assert ask("do_sample=False, ", temperature=1.5) == greedy


def test_resume_and_replicas_give_the_same_samples_until_the_weights_change(bench, folder):
    path = shutil.copytree(folder, bench.folder / "model")
    config = local_quiz(bench, path, then="model['generation_kwargs'] = dict(seed=7)")
    first = bench(config, "--repeats", 2, "--generation-kwargs", '{"temperature": 1.5}')
    config = local_quiz(bench, path, then="model['generation_kwargs'] = dict(do_sample=True, temperature=1.5, seed=7)")
    whole = replies(first)
    assert len({text for *_, text in whole}) == 12

    answers = first.folder / "predictions/m/quiz.jsonl"
    answers.write_bytes(b"".join(answers.read_bytes().splitlines(keepends=True)[:5]))
    elsewhere = ["models.0.device=['cpu','cpu']", "models.0.model_kwargs.device_map=cpu"]
    again = bench(config, "--repeats", 2, "--reuse", "--batch-size", 2, "--cfg-options", *elsewhere)
    assert "reusing 5 of 12" in again.stderr and replies(again) == whole

    shutil.rmtree(path)
    assert bench(config, "--mode", "eval", "--reuse").row()["samples"] == 12

    tiny.save(path, seed=1)
    retrained = bench.start(config, "--repeats", 2, "--reuse")
    notice = next(line for line in retrained.stderr if "no longer count" in line)
    retrained.kill()
    bench.finish(retrained, None)
    assert "12 stored answers" in notice and "weights" in notice


def with_own_code(bench, folder):
    path = shutil.copytree(folder, bench.folder / "model")
    own = dict(model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"})
    bench.write("model/config.json", json.dumps(json.loads((path / "config.json").read_text()) | own))
    bench.write(
        "model/own.py",
        "from transformers import LlamaConfig, LlamaForCausalLM\nprint('own code ran')\n"
        "class Config(LlamaConfig):\n    model_type = 'own'\n"
        "class Model(LlamaForCausalLM):\n    config_class = Config\n",
    )
    return path, {"HF_MODULES_CACHE": str(bench.folder / "modules")}


def test_a_models_own_code_does_not_run_unasked(bench, folder):
    path, env = with_own_code(bench, folder)
    refused = bench(local_quiz(bench, path), status=2, env=env)
    assert "--trust-remote-code" in refused.stderr and "own code ran" not in refused.output


def test_trusted_code_an_adapter_a_chat_template_and_a_long_prompt_with_one_load(bench, folder):
    require(find_spec("peft"), "peft is not installed")
    import peft

    adapted = peft.get_peft_model(tiny.model(), peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False)).eval()
    adapted.save_pretrained(bench.folder / "adapter")
    bench.write("torch.py", "raise SystemExit('the working folder is not a place for libraries')")
    then = """
model.update(peft_path="adapter", model_kwargs=dict(torch_dtype="torch.float32", device_map="auto"))
rows[1]["question"] *= 40
datasets.append(dict(dataset, abbr="again"))"""
    path, env = with_own_code(bench, folder)
    run = bench(local_quiz(bench, path, 2, then), "--trust-remote-code", env=env)
    assert "own code ran" in run.stderr
    short, long = run.predictions("quiz")
    assert short["prediction"] == tiny.generated(adapted, "[user]question 0 <<A>><end>[assistant]", 8)
    assert long["rejected"] == "context_length" and "512" in long["error_info"]
    assert run.row("again")["rejected"] == 1 and run.stderr.count("Loading") == 1


@pytest.mark.parametrize(
    "change, words",
    [
        ("model['path'] = './nowhere'", "no folder ./nowhere"),
        ("model['path'] = ''", "--path"),
        ("model['path'] = model['path'] + '/config.json'", "must be a folder"),
        ("model['path'] = 'outputs'", "has no config.json"),
        ("model['peft_path'] = '/no/adapter'", "`peft_path`"),
        ("model['dtype'] = 'fp17'", "bfloat16"),
        ("model['mode'] = 'front'", "`mid`"),
        ("model['stop_word'] = 'x'", "Did you mean `stop_words`?"),
        ("model['generation_kwargs'] = dict(top_p=7)", "top_p"),
    ],
)
def test_a_bad_config_is_refused(bench, folder, monkeypatch, change, words):
    monkeypatch.chdir(bench.folder)
    with pytest.raises(ConfigError, match=re.escape(words)):
        benchmark.run(config=local_quiz(bench, folder, then=change))


def test_a_missing_library_names_the_extra(bench, folder):
    bench.write("site/sitecustomize.py", "import sys; sys.modules['peft'] = None")
    config = local_quiz(bench, folder, then="model['peft_path'] = 'adapter'")
    assert "'.[hf]'" in bench(config, status=2, env={"PYTHONPATH": "site"}).stderr


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


def replica_of(process):
    return int(wait_for(lambda: Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()))


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_a_killed_replica_is_replaced_and_ctrl_c_keeps_what_has_finished(bench, folder):
    require(Path(f"/proc/self/task/{os.getpid()}/children").exists(), "/proc does not list children")
    then = """
model.update(generation_kwargs=dict(ignore_eos=True), max_seq_len=10**7, batch_size=8)
reader_cfg["input_columns"].append("max_out_len")
for row, limit in zip(rows, (2, 600, 10**6)):
    row["max_out_len"] = limit"""
    process = bench.start(local_quiz(bench, folder, 3, then))

    def stored():
        return sum(file.read_bytes().count(b"\n") for file in bench.folder.glob("outputs/*/*/predictions/m/*.jsonl"))

    try:
        wait_for(stored)
        os.kill(first := replica_of(process), signal.SIGKILL)  # as the kernel does when memory runs out
        wait_for(lambda: has_ended(first) and stored() == 2)
        second = wait_for(lambda: (pid := replica_of(process)) != first and pid)
    finally:
        process.send_signal(signal.SIGINT)
        run = bench.finish(process, 130)
    assert [line["output_tokens"] for line in run.predictions()] == [2, 600]
    assert "batches of 4" in run.stderr and has_ended(second)


def test_a_replica_does_not_outlive_its_run(bench, folder):
    require(Path(f"/proc/self/task/{os.getpid()}/children").exists(), "/proc does not list children")
    process = bench.start(local_quiz(bench, folder))
    replica = replica_of(process)
    process.kill()
    bench.finish(process, None)
    assert wait_for(lambda: has_ended(replica))
