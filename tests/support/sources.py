"""A stand-in for the Hugging Face hub and for the plain URLs, which serves the shared data in their layouts.

Where the shared data is a sample or lacks a split, its rows are repeated or small ones are written.
"""

import csv
import gzip
import hashlib
import io
import json
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from urllib.parse import parse_qsl, unquote, urlsplit

import pyarrow
import pyarrow.parquet

from ais_bench.benchmark.datasets import CEVAL_SUBJECTS, CMMLU_SUBJECTS, MMLU_PRO_CATEGORIES, MMLU_SUBJECTS

from .command import json_lines

SIMPLE_EVALS = "openaipublic.blob.core.windows.net/simple-evals"
FOLDERS = {  # of the benchmarks that `every_source` serves
    *(
        "aime2024",
        "aime2025",
        "arc",
        "bbh",
        "boolq",
        "ceval",
        "cmmlu",
        "drop",
        "gpqa",
        "gpqa_all",
        "gsm8k",
        "hellaswag",
    ),
    *("humaneval", "ifeval", "livecodebench", "math500", "mbpp", "mgsm", "mmlu", "mmlu_pro", "mt_bench", "piqa"),
    *("sharegpt", "simpleqa", "triviaqa", "winogrande"),
}
GITHUB = "raw.githubusercontent.com"


def commit_of(branch):
    return hashlib.sha1(branch.encode()).hexdigest()


class StandIn(ThreadingHTTPServer):
    """`files` has bytes by `datasets/OWNER/NAME/resolve/main/PATH`, `modelscope/OWNER/NAME/PATH` or `HOST/PATH`."""

    request_queue_size = 64

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.cut, self.token = files, set(), None
        self.branches = {}  # by commit
        self.before = lambda path: None  # called as a request arrives
        self.seen = []  # the path and the Authorization header of each request
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def env(self, home):
        url = f"http://127.0.0.1:{self.server_port}"
        online = {"HF_DATASETS_OFFLINE": "0", "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}
        homes = {"HF_HOME": str(home / "hf"), "XDG_CACHE_HOME": str(home / "cache")}
        homes |= {"MODELSCOPE_CACHE": str(home / "ms"), "MODELSCOPE_HOME": str(home / "ms")}
        online |= {"MODELSCOPE_ENDPOINT": url, "MODELSCOPE_DOWNLOAD_INTRA_CLOUD": "false"}
        return {"HF_ENDPOINT": url, "AIS_BENCH_MIRROR": url, **online, **homes}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, unquote(urlsplit(self.path).path).lstrip("/")
        server.seen.append((path, given := self.headers["Authorization"]))
        status, content = 200, server.files.get(path)
        if path.startswith("api/datasets/"):
            content = self._info(*path.split("/")[2:])
        elif path.startswith("api/v1/datasets/"):
            content = self._modelscope(*path.split("/")[3:])
        elif commit := re.search("/resolve/([0-9a-f]{40})/", path):
            content = server.files.get(path := path.replace(commit[1], server.branches[commit[1]]))
        server.before(path)
        if server.token and "datasets/" in path and given != f"Bearer {server.token}":
            status, content = 401, json.dumps({"error": f"Invalid credentials: {given}"}).encode()
        if content is None:
            status, content = 404, b"{}"
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", f'"{hashlib.sha1(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", commit_of((re.findall("/resolve/(.*?)/", path) or [""])[0]))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[: len(content) // 2] if path in server.cut else content)

    do_HEAD = do_GET

    def _under(self, prefix):
        return {name.removeprefix(prefix): c for name, c in self.server.files.items() if name.startswith(prefix)}

    def _info(self, owner, name, _, branch):
        self.server.branches[commit_of(branch)] = branch
        siblings = [{"rfilename": file} for file in self._under(f"datasets/{owner}/{name}/resolve/{branch}/")]
        info = {"id": f"{owner}/{name}", "sha": commit_of(branch), "siblings": siblings}
        return json.dumps(info).encode() if siblings else None

    def _modelscope(self, owner, name, *action):
        files, query = self._under(f"modelscope/{owner}/{name}/"), dict(parse_qsl(urlsplit(self.path).query))
        if action != ("repo", "tree"):
            return files.get(query.get("FilePath"))
        listed = [
            dict(Path=n, Type="blob", Size=len(c), Sha256=hashlib.sha256(c).hexdigest()) for n, c in files.items()
        ]
        size = int(query["PageSize"])
        page = listed[(int(query["PageNumber"]) - 1) * size :][:size]
        return json.dumps({"Code": 200, "Data": {"Files": page}}).encode() if files else None

    def log_message(self, *_):
        pass


def parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows)), file)
    return file.getvalue()


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def repeated(rows, size):
    return list(islice(cycle(rows), size))


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def csv_bytes(records):
    text = io.StringIO(newline="")
    csv.writer(text).writerows(records)
    return text.getvalue().encode()


def hub(repository, files):
    return {f"datasets/{repository}/resolve/main/{name}": content for name, content in files.items()}


def readme(configs):
    """`configs` maps each config to its splits, and each split to a pattern of files."""
    declared = [
        dict(config_name=name, data_files=[dict(split=split, path=path) for split, path in own.items()])
        for name, own in configs.items()
    ]
    return f"---\nconfigs: {json.dumps(declared)}\n---\n".encode()


def splits(folder, **rows):
    return {f"{folder}/{split}-00000-of-00001.parquet": parquet(own) for split, own in rows.items()}


def recorded_mmlu_pro(data):
    with zipfile.ZipFile(data / "mmlu_pro/recorded/model_outputs_Meta-Llama-3-70B_5shots.zip") as archive:
        return json.loads(archive.read(archive.namelist()[0]))


def mmlu_pro_splits(recorded):
    test = [{key: row[key] for key in row if key not in ("pred", "generated_text")} for row in recorded]
    worked = {"options": ["one", "two", "N/A"], "answer": "B", "answer_index": 1}
    worked["cot_content"] = "A: Let's think step by step. It is two. The answer is (B)."
    validation = [
        test[0] | worked | {"question": f"Example {number} of {category}?", "category": category}
        for category in MMLU_PRO_CATEGORIES
        for number in range(5)
    ]
    return splits("data", test=test, validation=validation)


def gsm8k(data):
    rows = {split: json_lines(data / f"gsm8k/{split}.jsonl") for split in ("train", "test")}
    return hub("openai/gsm8k", splits("main", **rows) | splits("socratic", test=rows["test"][:1]))


def gpqa(data):
    with zipfile.ZipFile(data / "gpqa/dataset.zip") as archive:
        diamond = archive.read("dataset/gpqa_diamond.csv", b"deserted-untie-orchid")
    archive_url = f"{GITHUB}/idavidrein/gpqa/main/dataset.zip"
    return {f"{SIMPLE_EVALS}/gpqa_diamond.csv": diamond, archive_url: (data / "gpqa/dataset.zip").read_bytes()}


def _subjects(data):
    files = {}
    for repository, subjects, names in (
        ("cais/mmlu", MMLU_SUBJECTS, ("dev", "validation", "test")),
        ("ceval/ceval-exam", CEVAL_SUBJECTS, ("dev", "val")),
    ):
        configs = {subject: {split: f"{subject}/{split}-*" for split in names} for subject in subjects}
        files |= hub(repository, {"README.md": readme(configs)})
    for subject in MMLU_SUBJECTS:
        for split, name in (("dev", "dev"), ("validation", "val"), ("test", "test")):
            records = table(data / f"mmlu/{name}/{subject}_{name}.csv")
            rows = [dict(question=r[0], subject=subject, choices=r[1:5], answer="ABCD".index(r[5])) for r in records]
            files |= hub("cais/mmlu", splits(subject, **{split: rows}))
    for subject in CEVAL_SUBJECTS:
        for split in ("dev", "val"):
            header, *records = table(data / f"ceval/{split}/{subject}_{split}.csv")
            rows = [{"explanation": "", **dict(zip(header, r, strict=True)), "id": int(r[0])} for r in records]
            files |= hub("ceval/ceval-exam", splits(subject, **{split: rows}))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for subject, (_, _, size, _) in CMMLU_SUBJECTS.items():
            dev, test = (data / f"cmmlu/{split}/{subject}.csv" for split in ("dev", "test"))
            header, *records = table(dev)
            archive.write(dev, f"dev/{subject}.csv")
            content = test.read_bytes() if test.exists() else csv_bytes([header, *repeated(records, size)])
            archive.writestr(f"test/{subject}.csv", content)
    files |= hub("haonan-li/cmmlu", {"cmmlu_v1_0_1.zip": packed.getvalue()})
    return files | hub("TIGER-Lab/MMLU-Pro", mmlu_pro_splits(recorded_mmlu_pro(data)))


def _reading(data):
    def sample(folder, rows, size):
        return splits(folder, train=rows[-30:], validation=repeated(rows, size))

    files = {}
    for name, size in (("ARC-Challenge", 1172), ("ARC-Easy", 2376)):
        rows = json_lines(data / f"arc/{name}-validation.jsonl")
        files |= hub("allenai/ai2_arc", splits(name, train=rows[-30:], validation=rows, test=repeated(rows, size)))
    rows = [
        dict(question=row["question"], passage=row["passage"], idx=0, label=int(row["answer"]))
        for row in json_lines(data / "boolq/validation.jsonl")
    ]
    files |= hub("aps/super_glue", sample("boolq", rows, 3270) | splits("cb", validation=[{"premise": ""}]))
    files |= hub("allenai/winogrande", sample("winogrande_xl", json_lines(data / "winogrande/validation.jsonl"), 1267))
    rows = []
    for row in json_lines(data / "hellaswag/validation_preprocessed.jsonl"):
        activity, _, context = row["query"].partition(": ")
        rows.append(
            dict(activity_label=activity, ctx_a=context, ctx_b="", endings=row["choices"], label=str(row["gold"]))
        )
    files |= hub("Rowan/hellaswag", sample("data", rows, 10042))
    labels = (data / "piqa/valid-labels.lst").read_text().split()
    rows = [row | {"label": int(n)} for row, n in zip(json_lines(data / "piqa/valid.jsonl"), labels, strict=True)]
    piqa = {"piqa_train.parquet": parquet(rows), "piqa_validation.parquet": parquet(repeated(rows, 1838))}
    files |= hub("baber/piqa", piqa)
    rows = [
        dict(question=row["context"][len("Question: ") : -len("\nAnswer:")], answer=answer)
        for row in json_lines(data / "triviaqa/triviaqa_sm_sub.jsonl")
        for answer in [dict(value=row["answer"], aliases=row["aliases"])]
    ]
    files |= hub("mandarjoshi/trivia_qa", sample("rc.nocontext", rows, 17944))
    lines = gzip.decompress((data / "drop/drop_v0_dev.jsonl.gz").read_bytes()).splitlines(keepends=True)
    for split, own in (("dev", repeated(lines, 9536)), ("train", lines[-5:])):
        files[f"{SIMPLE_EVALS}/drop_v0_{split}.jsonl.gz"] = gzip.compress(b"".join(own), 1)
    header, *records = table(data / "simpleqa/simple_qa_test_set.csv")
    files[f"{SIMPLE_EVALS}/simple_qa_test_set.csv"] = csv_bytes([header, *repeated(records, 4326)])
    for file in (*data.glob("bbh/bbh/*"), *data.glob("bbh/cot-prompts/*")):
        files[f"{GITHUB}/suzgunmirac/BIG-Bench-Hard/main/{file.parent.name}/{file.name}"] = file.read_bytes()
    for name in ("judge_prompts.jsonl", "mt_bench/question.jsonl", "mt_bench/reference_answer/gpt-4.jsonl"):
        content = (data / "mt_bench" / name.removeprefix("mt_bench/")).read_bytes()
        files[f"{GITHUB}/lm-sys/FastChat/main/fastchat/llm_judge/data/{name}"] = content
    chats = {"ShareGPT_V3_unfiltered_cleaned_split.json": (data / "sharegpt/dummy_conversation.json").read_bytes()}
    return files | hub("anon8231489123/ShareGPT_Vicuna_unfiltered", chats)


def _maths(data):
    files = hub("HuggingFaceH4/MATH-500", {"test.jsonl": (data / "math500/test.jsonl").read_bytes()})
    rows = [dict(Problem=r["problem"], Answer=int(r["answer"])) for r in json_lines(data / "aime2024/test.jsonl")]
    files |= hub("Maxwell-Jia/AIME_2024", {"aime_2024_problems.parquet": parquet(rows)})
    papers = [row for paper in ("I", "II") for row in json_lines(data / f"aime2025/aime2025-{paper}.jsonl")]
    files |= hub(
        "math-ai/aime25", {"test.jsonl": jsonl(dict(problem=r["question"], answer=r["answer"]) for r in papers)}
    )
    worked = dict(question="Question: 1 + 1?", answer="Step-by-Step Answer: 2.", answer_number=2, equation_solution="")
    for file in data.glob("mgsm/mgsm_*.tsv"):
        files[f"{SIMPLE_EVALS}/{file.name}"] = file.read_bytes()
        files |= hub("juletxara/mgsm", splits(file.stem.removeprefix("mgsm_"), train=[worked] * 8))
    return files


def _code(data):
    tasks = map(json.loads, gzip.decompress((data / "humaneval/HumanEval.jsonl.gz").read_bytes()).splitlines())
    files = hub("openai/openai_humaneval", splits("openai_humaneval", test=tasks))
    ids = {"prompt": range(1, 11), "test": range(11, 511), "validation": range(511, 601), "train": range(601, 975)}
    sanitized = json.loads((data / "mbpp/sanitized-mbpp.json").read_bytes())
    for config, tasks in (("full", json_lines(data / "mbpp/mbpp.jsonl")), ("sanitized", sanitized)):
        parts = {split: [task for task in tasks if task["task_id"] in own] for split, own in ids.items()}
        files |= hub("google-research-datasets/mbpp", splits(config, **parts))
    configs = {config: {split: f"{config}/{split}-*" for split in ids} for config in ("full", "sanitized")}
    files |= hub("google-research-datasets/mbpp", {"README.md": readme(configs)})
    files |= hub("google/IFEval", {"ifeval_input_data.jsonl": (data / "ifeval/input_data.jsonl").read_bytes()})
    return files | livecodebench()


def livecodebench():
    files = {}
    tests = json.dumps([{"input": "1\n", "output": "1\n", "testtype": "stdin"}])
    problem = dict(question_title="Echo", question_content="Print the input.", platform="atcoder", contest_id="c")
    problem |= dict(
        starter_code="", difficulty="easy", public_test_cases=tests, private_test_cases=tests, metadata="{}"
    )
    releases = (("", 400, "2023-06"), (2, 111, "2024-04"), (3, 101, "2024-06"), (4, 101, "2024-08"))
    for release, size, month in (*releases, (5, 167, "2024-11"), (6, 175, "2025-03")):
        rows = (problem | dict(question_id=f"{release}-{n}", contest_date=f"{month}-15T00:00:00") for n in range(size))
        files |= hub("livecodebench/code_generation_lite", {f"test{release}.jsonl": jsonl(rows)})
    return files


def on_modelscope(data, saved):
    """Some benchmarks in the layouts that EvalScope reads there. `saved` has their downloads from elsewhere."""
    files = {"AI-ModelScope/gpqa_diamond/train.csv": (saved / "gpqa/gpqa_diamond.csv").read_bytes()}
    files["evalscope/SimpleQA/test.csv"] = (saved / "simpleqa/simple_qa_test_set.csv").read_bytes()
    files["AI-ModelScope/gsm8k/README.md"] = readme({"main": {"train": "a/*", "test": "b/*"}})
    for folder, split in (("a", "train"), ("b", "test")):
        files[f"AI-ModelScope/gsm8k/{folder}/rows.jsonl"] = (data / f"gsm8k/{split}.jsonl").read_bytes()
    for split in ("dev", "test"):
        rows = [
            dict(question=r[1], choices=[f"({n}) {text}" for n, text in zip("ABCD", r[2:6], strict=True)])
            | dict(answer=f"({r[6]})", category=file.stem)
            for file in saved.glob(f"cmmlu/{split}/*.csv")
            for r in table(file)[1:]
        ]
        files[f"evalscope/cmmlu/{split}.jsonl"] = jsonl(rows)
    for file in saved.glob("mgsm/train/*.jsonl"):
        lines = (saved / f"mgsm/mgsm_{file.stem}.tsv").read_text("utf-8").split("\n")
        cells = [line.rstrip().split("\t") for line in lines if line]
        rows = [dict(question=question, answer_number=int(number.replace(",", ""))) for question, number in cells]
        files |= splits(f"evalscope/mgsm/{file.stem}", train=json_lines(file), test=rows)
    for split, name in (("train", "train"), ("validation", "valid")):
        own = json_lines(saved / f"piqa/{name}.jsonl")
        rows = [dict(question=r["goal"], choices=[r["sol1"], r["sol2"]], answer="AB"[r["label"]]) for r in own]
        files |= splits("extraordinarylab/piqa/data", **{split: rows})
        own = json_lines(saved / f"boolq/{split}.jsonl")
        rows = [dict(question=r["question"], passage=r["passage"], answer=bool(r["label"])) for r in own]
        files |= splits("google/boolq/data", **{split: rows})
    return {f"modelscope/{name}": content for name, content in files.items()}


def every_source(data):
    return gsm8k(data) | gpqa(data) | _subjects(data) | _reading(data) | _maths(data) | _code(data)
