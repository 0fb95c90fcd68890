"""Mistakes in a user's own code and configs, and edits to them, never pass for a score."""

import pytest
from support.quiz import quiz

from ais_bench.benchmark import run

SERVICE = """
SYSTEM, SERVER_URL = "{system}", "{url}"

def dress(text):
    return SYSTEM + text + "{ending}"

class Mine(VLLMCustomAPIChat):
    def __init__(self, sk, **keys):
        super().__init__(**keys)
        self.headers["Authorization"] = f"Bearer {{sk}}"
        self.url = SERVER_URL + "/own/chat/completions"

    def prompt_fields(self, request):
        return dict(messages=[dict(role="user", content=dress(request.prompt[0].text))])

model.update(type=Mine, model="m", sk="{key}")
"""


def test_a_models_helpers_and_constants_count_but_not_its_address_or_key(bench, serve):
    first, second = serve(), serve()

    def sent(server, *words, **changes):
        then = SERVICE.format(**dict(system="Hi. ", ending="", url=server.url, key="sk-first-Zx81") | changes)
        before, done = len(server.asked), bench(quiz(bench, first, 3, then), *words)
        files = [path.read_text(errors="replace") for path in done.folder.rglob("*") if path.is_file()]
        assert "Zx81" not in done.output + "".join(files)
        return len(server.asked) - before

    assert sent(second) == 3 and not first.asked
    assert second.asked[0].request.path == "/own/chat/completions"
    assert sent(first, "--reuse", key="sk-second-Zx81") == 0
    assert sent(first, "--reuse", "--cfg-options", "models.sk=sk-third-Zx81") == 0
    assert sent(first, "--reuse", system="Hello. ") == 3
    assert sent(first, "--reuse", ending="?") == 3


def test_a_class_from_a_notebook_is_known_by_its_code(serve, tmp_path):
    server = serve(lambda asked: "A")
    for suffix, total in (("!", 2), ("!", 2), ("?", 4)):
        cell = {"__name__": "a_notebook"}
        exec(
            "from ais_bench.benchmark.models import VLLMCustomAPI\n"
            "class Mine(VLLMCustomAPI):\n"
            "    async def get_request_body(self, input, max_out_len, output):\n"
            f"        return dict(prompt=input + '{suffix}', model='m')\n",
            cell,
        )
        model = dict(type=cell["Mine"], abbr="m", model="m", url=server.url)
        run(models=[model], datasets="demo", num_prompts=2, work_dir=tmp_path, reuse=bool(server.asked))
        assert len(server.asked) == total


def test_each_run_from_python_imports_its_own_helpers(bench, serve):
    then = "from my_reading import read\neval_cfg['pred_postprocessor'] = dict(type=read)"
    for folder, reading, score in (("a", "text[-1]", 100), ("b", "'A'", 25), ("b", "'nothing'", 0)):
        bench.write(f"{folder}/my_reading.py", f"def read(text):\n    return {reading}\n")
        config = bench.folder / quiz(bench, serve(), 4, then, name=f"{folder}/quiz.py")
        assert run(config, work_dir=bench.folder / "out")["rows"][0]["value"] == score


def test_a_password_in_any_url_stays_out_of_the_run(bench, serve):
    then = "Quiz.load = staticmethod(lambda db: rows)\ndataset['db'] = 'postgres://me:Zx81-password@db/quiz'"
    done = bench(quiz(bench, serve(), 2, then))
    assert not [path for path in done.folder.rglob("*") if path.is_file() and b"Zx81" in path.read_bytes()]


REFUSED = {
    "class M(VLLMCustomAPIChat):\n    async def generate(self): pass\nmodel['type'] = M": "M defines `generate`",
    "class E(AccEvaluator):\n    def is_equal(self): pass\neval_cfg['evaluator'] = E": "E defines `is_equal`",
    "infer_cfg['prompt_template']['template'] = '{qestion}'": "no column is called `qestion`",
    "reader_cfg['output_column'] = None": "has no right answers",
    "model['temperature'] = 0.6": "belongs in its `generation_kwargs`",
}


@pytest.mark.parametrize("then", REFUSED, ids=list(REFUSED.values()))
def test_what_would_be_passed_over_is_refused(bench, serve, then):
    assert REFUSED[then] in bench(quiz(bench, server := serve(), 2, then), status=2).stderr
    assert not server.asked


def test_an_empty_url_is_not_the_default_one(bench):
    words = ("--models", "vllm_api_general_chat", "--datasets", "demo", "--dry-run")
    assert "--url is empty" in bench(*words, "--url", "", status=2).stderr


def test_settings_with_no_effect_get_a_warning(bench, serve):
    then = "workdir = 'x'\nmodel.update(max_out_len=9, generation_kwargs=dict(max_tokens=5))"
    warnings = bench(quiz(bench, serve(), 2, then), "--dry-run").stderr
    assert "`workdir` has no effect" in warnings and "replaces `max_tokens`" in warnings
