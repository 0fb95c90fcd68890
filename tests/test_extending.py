"""Users' own components, written to AISBench's contracts."""

import json
import re

import pytest
from aiohttp import web
from support.command import ROOT
from support.quiz import quiz
from support.server import Say, error, events

GUIDE, MOVING = (
    re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(encoding="utf-8"), re.DOTALL)
    for page in ("extending", "from-aisbench")
)
QUIET = ("--num-warmups", 0)


def test_the_guides_model_and_inferencer_work_together(bench):
    then = "models = [dict(type=Parrot, abbr='m')]\ninfer_cfg['inferencer'] = dict(type=AskTwice)"
    (line,) = bench(quiz(bench, "unused", 1, GUIDE[1] + GUIDE[2] + then)).predictions()
    assert [turn["prediction"] for turn in line["turns"]] == ["question 0 <<A>>", "Are you sure?"]


def test_the_guide_adds_a_benchmark_in_thirty_lines(bench, serve):
    assert len(GUIDE[0].splitlines()) <= 30
    bench.write("capitals.py", GUIDE[0])
    server = serve(lambda asked: "It is **Paris**." if "France" in asked.prompt else "Tokyo")
    done = bench("capitals.py", "--models", "vllm_api_general_chat", "--url", server.url)
    assert done.row("capitals")["value"] == pytest.approx(66.67, abs=0.01)


@pytest.mark.parametrize("stream", [False, True])
def test_the_guides_service_gets_the_engines_retries(bench, serve, stream):
    def reply(asked):
        if not asked.attempt:
            return error(500, "busy") if asked.row % 2 else web.json_response({"error": "overloaded"})
        return events({"text": "Answer: "}, {"text": asked.gold}) if stream else web.json_response({"text": asked.gold})

    server = serve(reply)
    keys = f"model.update(type=MyService, stream={stream}, max_out_len=9, generation_kwargs=dict(top_k=3))"
    config = quiz(bench, server, 4, MOVING[0] + keys)
    assert bench(config, *QUIET).row()["value"] == 100
    assert server.asked[0].request.path == "/generate"
    assert {"prompt": "question 0 <<A>>", "limit": 9, "top_k": 3} in server.bodies
    sent = len(server.asked)
    assert bench(config, "--reuse", "--batch-size", 2).row()["value"] == 100
    assert len(server.asked) == sent


def test_a_service_in_the_style_of_aisbenchs_guide(bench, serve):
    then = """
    from ais_bench.benchmark.models import BaseAPIModel
    from ais_bench.benchmark.models.output import RequestOutput

    class Mine(BaseAPIModel):
        def __init__(self, path="", max_out_len=64, url="", api_key="", generation_kwargs=None, tenant=""):
            meta = dict(round=[dict(role="HUMAN", api_role="HUMAN"), dict(role="BOT", api_role="BOT", generate=True)])
            super().__init__(path=path, max_out_len=max_out_len, url=url, api_key=api_key, meta_template=meta,
                             generation_kwargs=generation_kwargs)
            self.headers["X-Tenant"] = tenant
            self.model = self._get_service_model_path()
            self.url = self._get_url()

        def _get_url(self):
            return f"{self.base_url}v1/chat/completions"

        async def get_request_body(self, input, max_out_len, output: RequestOutput, **args):
            self.generation_kwargs.update(max_tokens=max_out_len)
            output.input = [dict(role="user", content=turn["prompt"]) for turn in input]
            return dict(messages=output.input, model=self.model, **self.generation_kwargs)

        async def parse_text_response(self, data, output):
            output.content = data["choices"][0]["message"]["content"]
            output.reasoning_content = data["choices"][0]["message"]["reasoning_content"]
            output.output_tokens = data["usage"]["completion_tokens"]
            output.extra_details_data["id"] = data["id"]

    model.update(type=Mine, tenant="blue", api_key="sk-very-secret", max_out_len=5)
    model["generation_kwargs"].update(seed=1, num_return_sequences=2)
    """
    server = serve(lambda asked: Say("Let me see" if asked.row else "Answer: A", reasoning="hm"))
    done = bench(quiz(bench, server, 2, then), *QUIET)
    assert (done.row()["value"], done.row()["truncated"]) == (50, 2)
    first = server.asked[0]
    assert (first.headers["X-Tenant"], first.headers["Authorization"]) == ("blue", "Bearer sk-very-secret")
    assert first.body["model"] == "served-model"
    assert len({body["seed"] for body in server.bodies}) == 2
    line = done.predictions()[0]
    assert (line["reasoning"], line["extra_details_data"]) == ("hm", {"id": "reply"})
    assert not any(b"sk-very-secret" in path.read_bytes() for path in done.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("stream", [False, True])
def test_hooks_on_a_shipped_class_are_called(bench, serve, stream):
    then = f"""
    class Mine(VLLMCustomAPIChat):
        async def get_request_body(self, input, max_out_len, output, **args):
            return await super().get_request_body(input, max_out_len, output, **args) | dict(tenant="blue")
    model.update(type=Mine, stream={stream})
    """
    server = serve()
    row = bench(quiz(bench, server, 3, then)).row()
    assert (row["value"], row["output_tokens"]) == (100, 15)
    assert all(body["tenant"] == "blue" and body["model"] == "served-model" for body in server.bodies)


LOCAL = """
from ais_bench.benchmark.models import BaseModel

class Echo(BaseModel):
    def __init__(self, path, **kwargs):
        super().__init__(path, 2048, False, None, {}, False)

    def generate(self, inputs, max_out_len, **kwargs):
        return [f"{len(inputs)} at once, {max_out_len} long. Answer: {text[-3]}" for text in inputs]

    def get_token_len(self, text):
        return 2

models = [dict(attr="local", type=Echo, abbr="echo", path="none", batch_size=4, max_out_len=7)]
"""


def test_a_local_model_gets_batches(bench):
    done = bench(quiz(bench, "unused", 8, LOCAL), *QUIET)
    assert (done.row()["value"], done.row()["output_tokens"]) == (100, 16)
    assert done.predictions()[0]["prediction"].startswith("4 at once, 7 long")


def test_a_local_inferencer(bench):
    then = """
from ais_bench.benchmark.openicl.icl_inferencer import BaseLocalInferencer

class Mine(BaseLocalInferencer):
    def batch_inference(self, datum):
        texts = self.model.generate(datum["prompt"], self.model.max_out_len)
        for index, prompt, text in zip(datum["index"], datum["prompt"], texts):
            self.output_handler.report_cache_info_sync(index, prompt, "mine: " + text, "quiz", None)

infer_cfg["inferencer"] = dict(type=Mine)
"""
    done = bench(quiz(bench, "unused", 8, LOCAL + then))
    assert done.row()["value"] == 100
    assert re.match(r"mine: \d at once, 7 long", done.predictions()[0]["prediction"])


def test_an_inferencer_with_its_own_list_and_two_requests_a_sample(bench, serve):
    then = """
    from ais_bench.benchmark.models.output import RequestOutput
    from ais_bench.benchmark.openicl.icl_inferencer.icl_base_api_inferencer import BaseApiInferencer
    from ais_bench.benchmark.openicl.icl_inferencer.output_handler.gen_inferencer_output_handler import (
        GenInferencerOutputHandler,
    )
    from ais_bench.benchmark.registry import ICL_INFERENCERS

    @ICL_INFERENCERS.register_module()
    class ThinkTwice(BaseApiInferencer):
        def __init__(self, model_cfg, nudge, batch_size=1, **kwargs):
            super().__init__(model_cfg=model_cfg, batch_size=batch_size, mode="infer", **kwargs)
            self.nudge, self.output_handler = nudge, GenInferencerOutputHandler(self.perf_mode, self.save_every)

        def get_data_list(self, retriever):
            dialogues = [
                retriever.generate_prompt_for_generate_task(n, retriever.generate_ice(ids))
                for n, ids in enumerate(retriever.retrieve())
            ]
            return [
                dict(index=n, prompt=self.model.parse_template(dialogue, mode="gen"), gold=gold, nudge=self.nudge,
                     data_abbr=retriever.dataset.abbr, max_out_len=self.model.max_out_len)
                for n, (dialogue, gold) in enumerate(zip(dialogues, retriever.get_gold_ans()))
            ]

        async def do_request(self, data, token_bucket, session):
            draft, final = RequestOutput(), RequestOutput()
            await self.status_counter.post()
            await self.model.generate(data["prompt"], data["max_out_len"], draft, session=session)
            await self.model.generate(draft.content + data["nudge"], data["max_out_len"], final, session=session)
            await self.output_handler.report_cache_info(data["index"], data["prompt"], final, "quiz", data["gold"])

    infer_cfg["inferencer"] = dict(type="ThinkTwice", nudge=" Sure?")
    models = [dict(model, abbr=name, model=name, max_out_len=size) for name, size in (("a", 11), ("b", 12))]
    """
    server = serve(lambda asked: f"Answer: {asked.gold}" if "Sure?" in asked.prompt else f"draft <<{asked.gold}>>")
    config = quiz(bench, server, 4, then)
    assert [row["value"] for row in bench(config, *QUIET).summary["rows"]] == [100, 100]
    bench(config, "--reuse", *QUIET)
    assert sorted((body["model"], body["max_tokens"]) for body in server.bodies) == [("a", 11)] * 8 + [("b", 12)] * 8
    bench(config, *QUIET, "--system-prompt", "Be brief.")
    drafts = [body["messages"] for body in server.bodies[-16:] if "Sure?" not in str(body)]
    assert [messages[0] for messages in drafts] == [dict(role="system", content="Be brief.")] * 8


def test_a_hook_on_the_shipped_inferencer_is_called(bench, serve):
    then = """
    class Backwards(GenInferencer):
        def get_data_list(self, retriever):
            return [data | dict(prompt="Please: " + data["prompt"][0]["prompt"]) for data in super().get_data_list(retriever)][::-1]
    infer_cfg["inferencer"] = dict(type=Backwards)
    """  # noqa: E501
    server = serve()
    assert bench(quiz(bench, server, 4, then)).row()["value"] == 100
    assert all(asked.prompt.startswith("Please: question") for asked in server.asked)


def test_score_gets_its_arguments_by_name_for_each_repeat(bench, serve):
    then = """
    from datasets import Dataset, DatasetDict
    from ais_bench.benchmark.openicl.icl_evaluator import BaseEvaluator

    class Loader(BaseDataset):
        def load(self, size):
            return DatasetDict(train=Dataset.from_list(rows), test=Dataset.from_list(rows[:size]))

    class Mine(BaseEvaluator):
        def __init__(self, bonus):
            self.bonus = bonus

        def score(self, test_set, references, predictions, origin_prompt, id):
            assert isinstance(test_set, Dataset) and list(test_set["answer"]) == references and id == [0, 1, 2, 3]
            assert [turns[0]["prompt"] for turns in origin_prompt] == list(test_set["question"])
            details = {str(n): dict(pred=p, is_correct=p == r) for n, (p, r) in enumerate(zip(predictions, references))}
            right = sum(detail["is_correct"] for detail in details.values())
            return dict(accuracy=25 * right, bonus=self.bonus, remark="fine", details=details)

    dataset.update(type=Loader, size=4, n=2)
    eval_cfg["evaluator"] = dict(type=Mine, bonus=7)
    """
    server = serve(lambda asked: "No idea" if asked.row == 3 or (asked.row == 2 and asked.attempt) else asked.gold)
    done = bench(quiz(bench, server, 6, then), "--dump-eval-details", *QUIET)
    scores = {row["metric"]: row["value"] for row in done.summary["rows"]}
    assert (scores["accuracy (2 runs average)"], scores["bonus (2 runs average)"], scores["pass@2"]) == (62.5, 7, 75)
    result = json.loads((done.folder / "results/m/quiz.json").read_text())
    assert (result["remark"], result["details"][0]["is_correct"]) == ("fine", [True, True])


def test_a_score_with_open_keywords_gets_the_references(bench, serve):
    then = """
    from ais_bench.benchmark.openicl.icl_evaluator import BaseEvaluator

    class Mine(BaseEvaluator):
        def score(self, predictions, **others):
            return dict(accuracy=100 * (predictions == others["references"]))

    eval_cfg["evaluator"] = dict(type=Mine)
    """
    assert bench(quiz(bench, serve(lambda asked: asked.gold), 3, then), *QUIET).row()["value"] == 100


@pytest.mark.parametrize(
    ("returned", "cause"),
    [("dict(error='no luck')", "no luck"), ("0.5", "must return a dict"), ("dict(accuracy='high')", "no number")],
)
def test_a_score_that_is_no_score_fails_the_run(bench, serve, returned, cause):
    then = f"eval_cfg['evaluator'] = type('E', (AccEvaluator,), dict(score=lambda self, predictions: {returned}))"
    assert cause in bench(quiz(bench, serve(), 2, then), status=1).stderr


PARTS = """
from ais_bench.benchmark.openicl.icl_retriever import BaseRetriever
from ais_bench.benchmark.registry import ICL_RETRIEVERS, TEXT_POSTPROCESSORS

@TEXT_POSTPROCESSORS.register_module("nth")
def nth_word(text, n):
    return text.split()[n]

@ICL_RETRIEVERS.register_module()
class Neighbour(BaseRetriever):
    def __init__(self, dataset, ice_template, prompt_template, ice_separator="|"):
        super().__init__(dataset, ice_template, prompt_template, ice_separator, "|")

    def retrieve(self):
        return [[(n + 1) % len(self.index_ds)] for n in range(len(self.test_ds))]
"""
USES_PARTS = """
infer_cfg.update(
    ice_template=dict(type=PromptTemplate, template="{answer}"),
    prompt_template=dict(type=PromptTemplate, template="</E>{question}", ice_token="</E>"),
    retriever=dict(type="Neighbour"),
)
eval_cfg["pred_postprocessor"] = dict(type="nth", n=1)
"""


def install(bench, files):
    bench.write("site/plug-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: plug\nVersion: 1\n")
    bench.write("site/plug-1.dist-info/entry_points.txt", "[ais_bench.benchmark_plugins]\nplug = plug\n")
    for name, text in {"__init__.py": "", **files}.items():
        bench.write(f"site/plug/{name}", text)
    return {"PYTHONPATH": str(bench.folder / "site")}


@pytest.mark.parametrize(
    "route",
    [
        "import parts",
        "from .parts import Neighbour",
        "custom_imports = dict(imports=['parts'])",
        "infer_cfg['retriever']['type'] = 'parts.Neighbour'",
        "# a plugin",
    ],
)
def test_components_come_from_a_module_beside_the_config_or_a_plugin(bench, serve, route):
    bench.write("suite/parts.py", PARTS)
    env = install(bench, {"openicl/icl_retriever.py": PARTS}) if "plugin" in route else None
    server = serve()
    assert bench(quiz(bench, server, 2, USES_PARTS + route, "suite/run.py"), env=env).row()["value"] == 100
    assert {asked.prompt for asked in server.asked} == {"B|question 0 <<A>>", "A|question 1 <<B>>"}


def test_a_plugins_postprocessor_is_found_and_own_examples_get_a_warning(bench, serve):
    env = install(bench, {"utils/postprocess/text_postprocessors.py": PARTS})
    fixed = "infer_cfg['retriever'] = dict(type='FixKRetriever', fix_id_list=[0, 1])"
    done = bench(quiz(bench, serve(), 3, USES_PARTS + fixed), env=env)
    assert done.row()["value"] == 100
    assert "2 of 3 questions are among their own examples" in done.stderr
    assert "2 of 3 questions saw their own answer" in " ".join(done.summary["notes"])
    apart = bench(quiz(bench, serve(), 3, USES_PARTS + fixed + "\nreader_cfg['test_range'] = '[2:]'"), env=env)
    assert apart.row()["questions"] == 1 and "their own" not in apart.output


def test_a_placeholder_with_no_column_is_refused(bench, serve):
    typo = "reader_cfg['input_columns'] = ['questoin']\ninfer_cfg['prompt_template']['template'] = '{idx} {questoin}'"
    done = bench(quiz(bench, serve(), 1, typo), status=2)
    assert "{questoin} would be sent unfilled. Did you mean `question`?" in done.stderr


def test_a_plugin_loads_only_for_an_unknown_name_and_shows_where_it_fails(bench, serve):
    env = install(bench, {"datasets.py": "\n1 / 0\n"})
    bench(quiz(bench, server := serve(), 1), env=env)
    failed = bench(quiz(bench, server, 1, USES_PARTS), env=env, status=2)
    assert "plug/datasets.py, line 2: ZeroDivisionError" in failed.stderr


@pytest.mark.parametrize(
    ("use", "status"),
    [
        ("Quiz.load = staticmethod(lambda: broken())", 2),
        ("eval_cfg['pred_postprocessor'] = dict(type=lambda text: broken())", 1),
        ("eval_cfg['evaluator'] = type('E', (AccEvaluator,), dict(score=lambda self, predictions: broken()))", 1),
        ("model['type'] = type('M', (VLLMCustomAPIChat,), dict(parse_text_response=lambda *given: broken()))", 1),
    ],
)
def test_an_error_in_users_code_shows_its_file_and_line(bench, serve, use, status):
    bench.write("mine.py", "def broken():\n    return {}['key']\n")
    done = bench(quiz(bench, serve(), 2, f"from mine import broken\n{use}"), status=status)
    assert "mine.py, line 2: KeyError" in done.stderr


def test_an_exit_in_a_users_code_is_no_complete_run(bench, serve):
    then = "import sys; eval_cfg['pred_postprocessor'] = dict(type=lambda text: sys.exit(0))"
    assert "SystemExit" in bench(quiz(bench, serve(), 2, then), status=None).stderr
