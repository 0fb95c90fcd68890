"""A user's own file: every ordinary way to save it gives the clean file's run, or one clear message."""

import csv
import io
import json
import random
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from support.command import json_lines
from support.own_files import lines, prompts, table, values, workbook

from ais_bench.benchmark import run
from ais_bench.benchmark.errors import ConfigError

HEADER = ["question", "A", "B", "C", "D", "answer", "subject"]
ROWS = [
    ["Which agent? <<B>>", "006", "007", "8.50", "9", "B", "film"],
    ['Say "café",\nthen; stop <<A>>', "None", "NA", "null", "", "A", "film"],
    ["{A} or 二? <<A>>", "yes", "no", "", "", "B", "logic"],
]
PROMPTS = [
    "Question: Which agent? <<B>>\nA. 006\nB. 007\nC. 8.50\nD. 9\nAnswer: ",
    'Question: Say "café",\nthen; stop <<A>>\nA. None\nB. NA\nC. null\nAnswer: ',
    "Question: {A} or 二? <<A>>\nA. yes\nB. no\nAnswer: ",
]
OBJECTS = [{key: value for key, value in zip(HEADER, row, strict=True) if value} for row in ROWS]
LOUD = [" Question", "a", "Option B", "c ", "D", "ANSWER ", "Category"]
LISTED = [
    dict(question=row[0], choices=[*filter(None, row[1:5])], answer="AB".index(row[5]), subject=row[6]) for row in ROWS
]


def parquet(objects):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), file)
    return file.getvalue()


def answered(*answers):
    return table([HEADER, *([*row[:5], answer, row[6]] for row, answer in zip(ROWS, answers, strict=True))])


CLEAN, BOM = table([HEADER, *ROWS]), b"\xef\xbb\xbf"
SAME = {
    "clean.csv": CLEAN,
    "bom-crlf.CSV": BOM + CLEAN.replace(b"\n", b"\r\n"),
    "cr.csv": CLEAN.replace(b"\n", b"\r"),
    "semicolons.csv": b"sep=;\n" + table([HEADER, *ROWS], delimiter=";"),
    "tabs.csv": table([HEADER, *ROWS], delimiter="\t"),
    "clean.tsv": table([HEADER, *ROWS], delimiter="\t"),
    "quoted.csv": table([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "headers.csv": table([LOUD, *ROWS]),
    "title.csv": table([["Quiz; spring, 2026"], [], HEADER, [""] * 7, ROWS[0], [], [" "], *ROWS[1:], []]),
    "joined.csv": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "index-and-spare-columns.csv": table([["", *HEADER, ""], *([n, *row, ""] for n, row in enumerate(ROWS))]),
    "subjects.csv": table([HEADER, ROWS[0], [*ROWS[1][:-1], "\uff26ilm."], ROWS[2]]),
    "letters.csv": answered("b", " (A)", "B."),
    "full-width.csv": answered("\uff22", "\uff08\uff21\uff09", "\uff42"),
    "numpy.csv": table(
        [
            list(LISTED[0]),
            *((row | dict(choices=" ".join(map(repr, row["choices"])).join("[]"))).values() for row in LISTED),
        ]
    ),
    "texts.csv": answered("007", "None", "no"),
    "from0.csv": answered("1", "0.0", "1"),
    "listed.csv": table([list(LISTED[0]), *(row.values() for row in LISTED)]),
    "clean.jsonl": lines(OBJECTS),
    "bom-crlf-blank.jsonl": BOM + lines(OBJECTS).replace(b"\n", b"\r\n \r\n"),
    "headers.jsonl": lines(dict(zip(LOUD, row, strict=True)) for row in ROWS),
    "numbers.jsonl": lines(OBJECTS).replace(b'"8.50"', b"8.50").replace(b'"9"', b"9"),
    "nan.jsonl": lines([OBJECTS[0], *(each | {"D": float("nan")} for each in OBJECTS[1:])]),
    "listed.jsonl": lines(LISTED),
    "array.jsonl": json.dumps(OBJECTS).encode(),
    "clean.json": BOM + json.dumps(OBJECTS, indent=2).encode(),
    "lines.json": lines(OBJECTS),
    "wrapped.json": json.dumps({"version": 1, "data": OBJECTS}, indent=2).encode(),
    "pandas.json": json.dumps(
        {name: dict(enumerate(cells)) for name, *cells in zip(HEADER, *ROWS, strict=True)}
    ).encode(),
    "columns.json": json.dumps({name: cells for name, *cells in zip(HEADER, *ROWS, strict=True)}).encode(),
    "by-id.json": json.dumps(dict(enumerate(OBJECTS))).encode(),
    "clean.xlsx": workbook(quiz=[HEADER, *ROWS]),
    "title.xlsx": workbook(notes=[["Read me"]], quiz=[[], ["", "Quiz"], [], *(["", *row] for row in (LOUD, *ROWS))]),
    "merged.xlsx": workbook(
        merged=["B2:H2", "H4:H5", *(f"{column}6:{column}7" for column in "BCDEFGH")],
        quiz=[[], ["", "Quiz"], *(["", *row] for row in (HEADER, *ROWS))],
    ),
    "clean.parquet": parquet(OBJECTS),
    "listed.parquet": parquet(LISTED),
}


@pytest.mark.parametrize("name", SAME)
def test_a_variant_gives_the_clean_files_prompts_and_scores(score, serve, name):
    summary = score(server := serve(), name, SAME[name])
    assert prompts(server) == PROMPTS
    assert values(summary) == pytest.approx([100, 0, 66.67], abs=0.01)
    stem = name.partition(".")[0]
    assert [row["dataset"] for row in summary["rows"]] == [f"{stem}_film", f"{stem}_logic", stem]


SETTLED_BY_A_FLAG = {
    "from1.csv": (answered("2", "1", "2"), "from zero or from one", dict(answer_format="from1")),
    "gbk.csv": (table([HEADER, *ROWS], "gbk"), "row 3: it is not UTF-8", dict(encoding="gbk")),
    "sheets.xlsx": (workbook(old=[HEADER, ROWS[0]], new=[HEADER, *ROWS]), "(old, new)", dict(sheet="new")),
    "names.csv": (
        table([["Q", "w", "x", "y", "z", "A", "topic"], *ROWS]),
        "no column `question`",
        dict(columns=["question=Q", "A=w", "B=x", "C=y", "D=z", "answer=A", "subject=topic"]),
    ),
}


@pytest.mark.parametrize("name", SETTLED_BY_A_FLAG)
def test_an_unclear_file_names_the_flag_that_settles_it(score, serve, name):
    content, cause, flags = SETTLED_BY_A_FLAG[name]
    with pytest.raises(ConfigError) as refusal:
        score(server := serve(), name, content)
    flag = "--custom-dataset-" + next(iter(flags)).replace("_", "-")
    assert all(words in str(refusal.value) for words in (name, cause, flag))
    assert not server.asked
    assert values(score(server, name, content, own=flags))[-1] == pytest.approx(66.67, abs=0.01)
    assert prompts(server) == PROMPTS


HUGE = "x" * (17 * 2**20)
REFUSED = {
    "no-such-option.csv": (lambda: answered("B", "A", "C"), "row 5: the answer 'C' is not the letter of one of its 2"),
    "no-answer.csv": (lambda: answered("B", "", "B"), "row 3: the answer is empty"),
    "open-no-answer.csv": (lambda: b"question,answer\nq,a\nr,\n", "row 3: the answer is empty"),
    "no-answers.csv": (lambda: b"question,label\nq,a\n", "answer=COLUMN"),
    "no-question.csv": (lambda: CLEAN + b",a,b,c,d,A,film\n", "row 6: `question` is empty"),
    "gap.csv": (lambda: CLEAN + b"q,a,,c,d,A,film\n", "row 6: option B is empty"),
    "gap.jsonl": (lambda: lines([*OBJECTS, dict(question="q", A="a", B="b", D="d")]), "row 4: there is no column `C`"),
    "comma.csv": (lambda: CLEAN + b"q, r,a,b,c,d,A,film\n", "row 6: it has 8 cells"),
    "quote.csv": (lambda: CLEAN + b'"q,a,b,c,d,A,film\nq,a,b,c,d,A,film\n', "row 6: a quote is not closed"),
    "twice.csv": (lambda: b"question,answer,Answer\nq,a,b\n", "two columns are called `answer`"),
    "mixed.jsonl": (lambda: lines([dict(question="q", answer="a"), *OBJECTS]), "row 2: it has options"),
    "cut.jsonl": (lambda: lines(OBJECTS)[:-9], "row 3"),
    "cut.json": (lambda: json.dumps(OBJECTS, indent=1).encode().replace(b'"yes",', b'"yes"'), "line 22"),
    "limit.csv": (lambda: b"question,answer,max_tokens\nq,a,many\n", "row 2: `max_tokens` is 'many'"),
    "header-only.csv": (lambda: table([HEADER]), "no rows"),
    "empty.jsonl": (lambda: b"", "no rows"),
    "text.xlsx": (lambda: CLEAN, "not a readable workbook"),
    "text.parquet": (lambda: CLEAN, "not a readable Parquet file"),
    "quiz.docx": (lambda: CLEAN, ".csv, .tsv"),
    "huge.csv": (lambda: CLEAN + HUGE.encode(), "row 6: it is over the limit of 16 MiB"),
    "huge.jsonl": (lambda: lines([*OBJECTS, dict(question=HUGE)]), "row 4: it is over the limit"),
    "huge.json": (lambda: json.dumps([*OBJECTS, dict(question=HUGE)]).encode(), "row 4: it is over the limit"),
    "huge.parquet": (lambda: parquet([*OBJECTS, dict(question=HUGE)]), "row 4: it is over the limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_faulty_file_is_refused_by_row_and_cause(score, serve, name):
    content, cause = REFUSED[name]
    with pytest.raises(ConfigError) as refusal:
        score(server := serve(), name, content())
    assert name in str(refusal.value) and cause in str(refusal.value)
    assert not server.asked


def test_options_that_read_like_a_header_are_data(score, serve):
    content = b"question,A,B,C,answer\nq <<A>>,x,y,z,A\nr <<A>>,question,answer,subject,B\n"
    assert values(score(serve(), "words.csv", content)) == [50]


def test_rows_that_a_quote_may_have_joined_get_a_warning(score, serve, caplog):
    score(serve(), "q.csv", b'question,A,B,answer\n"q,x,y,B\nr",x,y,B\n')
    assert "joins rows 2 to 3" in caplog.text


def test_any_text_survives_any_delimiter(score, serve):
    draw = random.Random(6)
    pieces = ["a", " ", ",", ";", "\t", "|", '"', "'", "\n", "é", "{A}", "question", "answer", "0", "\\"]
    questions = ["q" + "".join(draw.choices(pieces, k=8)) for _ in range(40)]
    for delimiter in ",;\t|":
        rows = [["question", "answer"], *([question, "a"] for question in questions)]
        score(server := serve(), "any.csv", table(rows, delimiter=delimiter))
        assert prompts(server) == [f"Question: {question}\nAnswer: " for question in questions]


def test_the_command_takes_a_relative_path_and_never_guesses_a_letter(bench, serve):
    replies = iter(["007", "I'm sorry, but I can't help with that.", "The answer is no."])
    server = serve(lambda asked: next(replies))
    (bench.folder / "my.quiz.csv").write_bytes(CLEAN)
    flags = ("--models", "vllm_api_general_chat", "--url", server.url, "--batch-size", 1, "--num-warmups", 0)
    row = bench(*flags, "--custom-dataset-path", "my.quiz.csv").row("my")
    assert (round(row["value"]), row["unparsed"]) == (67, 1)
    assert bench("--mode", "eval", "--reuse").row("my") == row


def test_an_options_text_counts_only_where_the_reply_asserts_it(score, serve):
    read = ["Vitamin C", "The fruit is rich in vitamin c."]
    unparsed = ["No, I can't help with that.", "It is not iron.", "Iron or zinc.", "The environment.", "Sorry!"]
    row = dict(A="Vitamin C", B="iron", C="zinc", D="No", answer="A")
    rows = [row | dict(question=f"question {n}") for n in range(len(read + unparsed))]
    (result,) = score(serve(lambda asked: (read + unparsed)[asked.row]), "q.jsonl", lines(rows))["rows"]
    assert (result["value"], result["unparsed"]) == (pytest.approx(200 / 7, abs=0.01), 5)


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("qa", [("007", " 007\n"), ("Paris", "Answer: **paris**."), (["US", "USA"], "USA")], ("007", "7")),
        ("number", [("1,200", "So 1200."), (0.5, "It is 0.50"), ("6*3\n#### 18", "$18")], (7, "The answer is 8")),
        ("math", [("\\frac{1}{2}", "\\boxed{0.5}"), ("x+1", "\\boxed{1+x}"), (3, "\\boxed{3}")], ("2", "\\boxed{3}")),
    ],
)
def test_each_type_has_its_grader(score, serve, kind, right, wrong):
    cases = [*right, wrong]
    rows = [dict(question=f"question {n}", answer=gold) for n, (gold, _) in enumerate(cases)]
    summary = score(serve(lambda asked: cases[asked.row][1]), "q.jsonl", lines(rows), own=dict(data_type=kind))
    assert values(summary) == [75]


def test_an_open_answer_counts_where_the_reply_gives_it_as_its_answer(score, serve, caplog):
    right = [
        "The answer is Paris.",
        "France has had several capitals.\n\n**Answer:** Paris",
        "\\boxed{\\text{Paris}}",
        "The capital of France is **Paris**. It lies on the Seine.",
        "法国的首都是巴黎。",
        " Paris\n\nQuestion: And of Spain?\nAnswer: Madrid",
    ]
    mentioned = [
        "The capital is not Paris.",
        "It is Lyon or Paris.",
        "Paris is a trap. The answer is Lyon.",
        "The capital is Paris. Wait, I meant Lyon.",
        "Many think that it is Paris.",
        "I don't know whether it is Paris.",
        "法国的首都不是巴黎。",
    ]
    replies = [*right, *mentioned, "The capital is Lyon.", "Parisian"]
    rows = [dict(question=f"question {n}", answer=["Paris", "巴黎"]) for n in range(len(replies))]
    summary = score(serve(lambda asked: replies[asked.row]), "q.jsonl", lines(rows))
    (marks,) = Path(summary["folder"]).glob("grades/*/q.jsonl")
    assert [reply for reply, mark in zip(replies, json_lines(marks), strict=True) if mark["score"]] == right
    assert "7 wrong replies mention their reference" in caplog.text


@pytest.mark.parametrize("cell", ['["US", "USA"]', "['US', 'USA']", "['US' 'USA']"])
def test_a_cell_may_list_several_right_answers(score, serve, cell):
    content = table([["question", "answer"], *([f"question {n}", cell] for n in range(3)), ["question 3", "[1, 2]"]])
    replies = ["USA", cell, "UK", "1"]
    assert values(score(serve(lambda asked: replies[asked.row]), "q.csv", content)) == [50]


def test_a_decimal_comma_is_not_read_as_thousands(score, serve):
    with pytest.raises(ConfigError, match="row 2: the answer '3,5' has a decimal comma"):
        score(serve(), "q.csv", b"question;answer\nq;3,5\n", own=dict(data_type="number"))


def test_messages_are_sent_as_they_are_and_a_judge_can_grade_them(score, serve):
    said = [("system", "Be brief."), ("user", "Hi {question}"), ("assistant", "Hello"), ("user", "Capital?")]
    messages = [dict(role=role, content=content) for role, content in said]
    rows = [dict(messages=messages, answer="Paris"), dict(messages=[*messages, dict(role="assistant", content="Rome")])]
    server, judge = serve(lambda asked: "It is Paris."), serve(lambda asked: "B" if "Rome" in asked.prompt else "A")
    summary = score(server, "chat.jsonl", lines(rows), judge_url=judge.url)
    assert [body["messages"] for body in server.bodies] == [messages, messages]
    assert all("user: Capital?" in prompt and "It is Paris." in prompt for prompt in prompts(judge))
    assert values(summary) == [50]


def test_limits_come_from_the_row_or_the_meta_file(score, serve, tmp_path):
    content = b"question,max_tokens\nq1,7\nq2,\nq3,9\n"
    score(server := serve(), "load.csv", content, mode="infer", max_out_len=50)
    assert [body["max_tokens"] for body in server.bodies] == [7, 50, 9]
    shares = dict(method="percentage", params=dict(percentage_distribute=[[10, 0.5], [20, 0.5]]))
    (tmp_path / "load.csv.meta.json").write_text(json.dumps(dict(request_count="7", output_config=shares)))
    score(server := serve(), "load.csv", content, mode="infer")
    assert [prompt[10:12] for prompt in prompts(server)] == ["q1", "q2", "q3", "q1", "q2", "q3", "q1"]
    assert sorted(body["max_tokens"] for body in server.bodies) == [10] * 3 + [20] * 4


def test_a_load_test_needs_no_answers(score, serve):
    score(server := serve(), "load.csv", b"question,max_tokens\nq1,7\nq2,9\n", mode="perf")
    assert [body["max_tokens"] for body in server.bodies] == [7, 9]


def test_subsets_pick_categories(score, serve):
    score(server := serve(), "q.csv", CLEAN, subsets="Logic")
    assert prompts(server) == PROMPTS[2:]


def test_entries_in_a_config_find_files_beside_it(bench, serve):
    bench.write("suite/quiz.csv", CLEAN.decode())
    bench.write("suite/words.csv", "Title\nWord;Gold;Max Tokens\n<<B>>;Answer: B;5\n")
    bench.write(
        "suite/run.py",
        """
from ais_bench.benchmark.datasets import CustomDataset
datasets = [
    dict(path="quiz.csv", data_type="mcq", infer_method="gen", test_range="[:1]"),
    dict(path="words.csv", abbr="own", human_prompt="Say {Word}{Gold}", output_column="Gold"),
    dict(
        type=CustomDataset, abbr="full", path="words.csv",
        reader_cfg=dict(input_columns=["word"], output_column="gold"),
        infer_cfg=dict(prompt_template=dict(type="PromptTemplate", template="Full {word}")),
    ),
]
""",
    )
    server = serve()
    done = bench("suite/run.py", "--models", "vllm_api_general_chat", "--url", server.url, "--max-out-len", 99)
    sent = {asked.prompt: asked.body["max_tokens"] for asked in server.asked}
    assert sent == {PROMPTS[0]: 99, "Say <<B>>": 5, "Full <<B>>": 5}
    assert [done.row(name)["value"] for name in ("quiz", "own", "full")] == [100, 100, 100]


@pytest.mark.parametrize("flag", ["custom_dataset_encoding", "judge_url", "judge_model_name", "reference"])
def test_a_flag_that_would_do_nothing_is_refused(flag):
    with pytest.raises(ConfigError, match="--" + flag.replace("_", "-")):
        run(models="vllm_api_general_chat", datasets="demo", dry_run=True, **{flag: "x"})
