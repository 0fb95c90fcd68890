"""The benchmarks with images: recorded runs through the command, with a numbered stand-in for each missing image."""

import gzip
import json

import pyarrow
import pytest
from pyarrow import parquet
from support import sources
from support.entries import entries
from support.pictures import data_url, images_in, number_in, picture

CHAT = ("--models", "vllm_api_general_chat", "--batch-size", 16)


def unpacked(path):
    text = gzip.decompress(path.read_bytes()).decode()
    return json.loads(text) if ".json." in path.name else list(map(json.loads, text.rstrip("\n").split("\n")))


def with_stand_ins(file, rows, column):
    """As on the hub. A row's image shows its position."""
    file.parent.mkdir(parents=True, exist_ok=True)
    rows = [row | {column: dict(bytes=picture(number), path="a.png")} for number, row in enumerate(rows)]
    parquet.write_table(pyarrow.Table.from_pylist(rows), file)


def replayed(bench, serve, name, replies, *words):
    """The run, and each sample's outcome."""
    server = serve(lambda asked: replies[number_in(asked)])
    run = bench(*CHAT, "--url", server.url, "--datasets", name, "--data-dir", bench.folder, *words)
    marks = next(run.folder.glob("grades/*/*.jsonl")).read_text().split("\n")[:-1]
    return run, [json.loads(line)["outcome"] for line in marks]


@pytest.mark.parametrize(
    ("name", "recording", "right", "unparsed"),
    [
        ("mmmu_pro_official", "standard10_cot", 952, 0),
        ("mmmu_pro_official_direct", "standard10_direct", 694, 7),
        ("mmmu_pro_vision_official", "vision_cot", 866, 3),
    ],
)
def test_recorded_mmmu_pro(bench, serve, data, name, recording, right, unparsed):
    recorded = unpacked(data / f"recorded/mmmu_pro/gpt-4o_{recording}.jsonl.gz")
    rows = [{key: str(row[key]) for key in ("id", "question", "options", "answer", "subject")} for row in recorded]
    folder, column = ("vision", "image") if "vision" in name else ("standard (10 options)", "image_1")
    with_stand_ins(bench.folder / "mmmu_pro" / folder / "test-00000-of-00001.parquet", rows, column)
    replies = [row["response"] if isinstance(row["response"], str) else "" for row in recorded]
    _, outcomes = replayed(bench, serve, name, replies)
    assert (outcomes.count("correct"), outcomes.count("unparsed"), len(outcomes)) == (right, unparsed, 1730)


@pytest.mark.parametrize(("model", "right"), [("llava1.5_13b", 329), ("qwen_vl", 309)])
def test_recorded_mmmu(bench, serve, data, model, right):
    recorded = unpacked(data / f"recorded/mmmu/{model}_output.jsonl.gz")
    rows = [
        dict(id=row["id"], question="<image 1> What?", answer=str(row["answer"]))
        | dict(options=str(list(row.get("index2ans", {}).values())))
        for row in recorded
    ]
    with_stand_ins(bench.folder / "mmmu/Art/validation-00000-of-00001.parquet", rows, "image_1")
    run, outcomes = replayed(bench, serve, "mmmu_official", [row["response"] for row in recorded])
    assert (outcomes.count("correct"), len(outcomes)) == (right, 900)
    assert run.row("mmmu_Art_Theory")["samples"] == 30


@pytest.mark.parametrize(("model", "score"), [("bard", 34.8), ("llava_llama_2_13b", 26.1)])
def test_recorded_mathvista(bench, serve, data, model, score):
    """In the authors' layout. The judge gives the recorded extraction."""
    recorded = list(unpacked(data / f"recorded/mathvista/output_{model}.json.gz").values())
    (bench.folder / "mathvista/images").mkdir(parents=True)
    for file in (data / "mathvista").glob("*.gz"):
        (bench.folder / "mathvista" / file.name).symlink_to(file)
    for number, row in enumerate(recorded):
        (bench.folder / "mathvista" / row["image"]).write_bytes(picture(number))
    judge = serve(lambda asked: str(recorded[int(asked.prompt.split("\n")[-3])]["extraction"]) or "N/A")
    run, _ = replayed(bench, serve, "mathvista_official", list(map(str, range(1000))), "--judge-url", judge.url)
    assert run.row("mathvista-judge")["value"] == pytest.approx(score)


def test_images_keep_the_order_of_their_marks(bench, serve, data):
    rows = parquet.read_table(data / "mmmu_pro/standard10_rebuilt.parquet").to_pylist()
    (music,) = (row for row in rows if row["id"] == "test_Music_251")
    for name in ("mmmu_pro", "mmmu_pro_official"):
        server = serve()
        run = bench(*CHAT, "--url", server.url, "--datasets", name, "--data-dir", data)
        assert [music[f"image_{n}"]["bytes"] for n in (1, 4, 2, 5, 3)] in map(images_in, server.asked)
        assert run.row("mmmu_pro")["samples"] == 14


def test_mathvision_runs_on_the_questions_that_have_their_images(bench, serve, data):
    server = serve(lambda asked: "\\boxed{A}")
    run = bench(*CHAT, "--url", server.url, "--datasets", "mathvision", "--data-dir", data)
    assert "lacks 2979 of its images" in run.stderr and run.row("mathvision")["samples"] == 20
    files = {path.read_bytes() for path in (data / "mathvision/images").iterdir()}
    assert all(images_in(asked)[0] in files for asked in server.asked)


@pytest.mark.parametrize(
    ("reply", "options", "gold", "right"),
    [
        ("So \\boxed{B}.", ["$\\frac{1}{2}$", "$\\frac{1}{4}$"], "B", True),
        ("So \\boxed{0.25}.", ["$\\frac{1}{2}$", "$\\frac{1}{4}$"], "B", True),
        ("So \\boxed{0.5}.", ["$\\frac{1}{2}$", "$\\frac{1}{4}$"], "B", False),
        ("The answer is no.", ["yes", "no"], "B", True),
        ("Answer: A", ["B", "A"], "B", False),
        ("Of the 3 cities, only one fits.\nAnswer: Tampa", [], "['Tampa', 'Florida']", True),
        ("Answer: -4", [], "4", False),
        ("Answer: 1.2345", [], "1.23", True),
        ("Answer: 3.43", [], "3.429", True),
        ("Answer: 0.004", [], "0.001", False),
        ("So \\boxed{1.004}.", ["1.001", "1.004"], "A", False),
        ("Answer: [2014, 2016]", [], "[2014, 2016]", True),
        ("Answer: 2014", [], "[2014, 2016]", False),
        ("Answer: B", ["x", "y", "z"], "['A', 'B']", True),
    ],
)
def test_a_letter_or_a_value_counts(data, reply, options, gold, right):
    (entry,) = entries("mmmu_pro", data)
    row = dict(options=options, answer=gold, precision=2)
    assert entry.grading.evaluator.grade(entry.grading.extract(reply, row), gold, row).correct is right
    entry.grading.evaluator.close()


def test_every_ocrbench_gold_is_right_against_itself(bench, serve, data):
    rows = json.loads((data / "ocrbench/OCRBench.json").read_text())
    renamed = [row | {"image_path": f"{number}.png"} for number, row in enumerate(rows)]
    bench.write("ocrbench/OCRBench.json", json.dumps(renamed))
    for number in range(len(rows)):
        (bench.folder / f"ocrbench/{number}.png").write_bytes(picture(number))
    golds = [row["answers"][-1] if isinstance(row["answers"], list) else row["answers"] for row in rows]
    replies = [f"It reads: {gold}" if number % 4 else "~" for number, gold in enumerate(golds)]
    assert replayed(bench, serve, "ocrbench", replies)[0].row("ocrbench")["value"] == 75


def test_hle_sends_its_images(bench, serve):
    rows = [dict(id=str(n), question=f"Q{n}", answer="1", image=data_url(picture()) if n else "") for n in range(2)]
    bench.write("hle/test.jsonl", "\n".join(map(json.dumps, rows)))
    server, judge = serve(), serve(lambda asked: "correct: yes")
    bench(*CHAT, "--url", server.url, "--judge-url", judge.url, "--datasets", "hle_full", "--data-dir", bench.folder)
    assert sorted(map(images_in, server.asked)) == [[], [picture()]]


def test_aisbenchs_template_sends_its_tagged_segments(bench, serve):
    (bench.folder / "a.png").write_bytes(picture(1))
    config = f"""
from ais_bench.benchmark.datasets import BaseDataset
from ais_bench.benchmark.openicl.icl_prompt_template.icl_prompt_template_mm import MMPromptTemplate

class Mine(BaseDataset):
    @staticmethod
    def load():
        content = "<AIS_IMAGE_START>{bench.folder}/a.png<AIS_CONTENT_TAG><AIS_TEXT_START>What?<AIS_CONTENT_TAG>"
        return [dict(content=content, answer="Answer: A")]

parts = dict(text=dict(type="text", text="{{question}} Be brief."), image=dict(image_url=dict(url="file://{{image}}")))
template = dict(type=MMPromptTemplate, template=dict(round=[dict(role="HUMAN", prompt_mm=parts)]))
reader = dict(input_columns=["content"], output_column="answer")
mine_datasets = [dict(abbr="mine", type=Mine, reader_cfg=reader, infer_cfg=dict(prompt_template=template))]
"""
    server = serve(lambda asked: "Answer: A")
    run = bench(*CHAT, "--url", server.url, "--datasets", bench.write("mine.py", config))
    assert server.asked[0].prompt == [
        {"type": "image_url", "image_url": {"url": data_url(picture(1))}},
        {"type": "text", "text": "What? Be brief."},
    ]
    assert run.row()["value"] == 100


def test_recorded_mathvision(bench, serve, data):
    """The authors' rule drops the units of an option's value and rounds to two decimals, so a few verdicts differ."""
    recorded = unpacked(data / "recorded/mathvision/Gemini-Pro.jsonl.gz")[::8]
    rows = {row["id"]: row for row in unpacked(data / "mathvision/test.jsonl.gz")}
    file = bench.folder / "mathvision/data/test-00000-of-00001.parquet"
    with_stand_ins(file, [rows[row["id"]] for row in recorded], "decoded_image")
    _, outcomes = replayed(bench, serve, "mathvision", [row["response"] for row in recorded])
    differing = {
        row["id"] for row, ours in zip(recorded, outcomes, strict=True) if row["correct"] != (ours == "correct")
    }
    assert differing <= {"859", "1571", "2543", "2634", "2822", "2903", "2954", "3013"}


@pytest.mark.parametrize(
    ("name", "rows"), [("mmmu_gen", 14), ("mmmu_pro_options10_cot_gen", 2), ("mathvision_gen", 10)]
)
def test_aisbenchs_names_run_on_its_layouts(bench, serve, data, name, rows):
    image = data_url(picture()).partition(",")[2]
    tsv = f"index\timage\tquestion\tA\tB\tanswer\n1\t{image}\tIs <image 1> x?\tx\ty\tA\n2\t1\tWho?\tx\ty\tB\n"
    bench.write("mmmu_pro/MMMU_Pro_10c.tsv", tsv)
    links = {
        "mmmu/validation.parquet": "mmmu_pro/standard10_rebuilt.parquet",
        "mathvision/test.tsv": "mathvision/testmini_rebuilt.tsv",
    }
    for link, target in links.items():
        (bench.folder / link).parent.mkdir()
        (bench.folder / link).symlink_to(data / target)
    server = serve()
    bench(*CHAT, "--url", server.url, "--datasets", name, "--data-dir", bench.folder)
    assert len(server.asked) == rows and all(map(images_in, server.asked))


def test_a_download_keeps_each_image_in_a_file(bench, serve):
    row = dict(id="1", question="Q?", options=[], answer="1", image="images/1.jpg")
    row["decoded_image"] = dict(bytes=picture(5), path="1.jpg")
    files = {
        f"data/{split}-0.parquet": sources.parquet([row] * size) for split, size in (("test", 3040), ("testmini", 304))
    }
    files["README.md"] = sources.readme({"default": {split: f"data/{split}-*" for split in ("test", "testmini")}})
    server = serve()
    with sources.StandIn(sources.hub("MathLLMs/MathVision", files)) as hub:
        words = ("--datasets", "mathvision", "--split", "testmini", "--num-prompts", 1)
        bench(*CHAT, "--url", server.url, *words, env=hub.env(bench.folder))
    assert images_in(server.asked[0]) == [picture(5)]
