"""Files as teams really keep them: what is sent is what the user sees, or the file is refused by its row."""

import datetime
import io
import random
import tracemalloc
import zipfile

import openpyxl
import pytest
import xlwt
from support.own_files import lines, prompts, table, values

from ais_bench.benchmark.datasets.custom.formats import read_records
from ais_bench.benchmark.datasets.custom.formats.workbook import xlsx
from ais_bench.benchmark.datasets.custom.formats.workbook.number_formats import displayed
from ais_bench.benchmark.datasets.custom.records import DataFile
from ais_bench.benchmark.errors import ConfigError

PLANETS = "Question: Largest?\nA. Mars\nB. Jupiter\nC. Venus\nAnswer: "
OPTIONS = ["Mars", "Jupiter", "Venus"]


def planets(header, answer="B", **dialect):
    return table([header, ["Largest?", *OPTIONS, answer]], **dialect)


ABC = ["question", "A", "B", "C", "answer"]
SAME = {
    "numbered.csv": planets(["question", "Option 1", "Option 2", "Option 3", "answer"]),
    "numbered-answer.csv": planets(["question", "option1", "option2", "option3", "answer"], "2"),
    "named-answer.csv": planets(["question", "option1", "option2", "option3", "Correct Answer"], "Option 2"),
    "from-zero.csv": planets(["question", "choice_0", "choice_1", "choice_2", "answer"]),
    "answers.csv": planets(["question", "Answer A", "Answer B", "Answer C", "answer"]),
    "candidates.jsonl": lines([dict(question="Largest?", candidates=OPTIONS, answer="Jupiter")]),
    "chinese.csv": planets(["问题", "选项A", "选项B", "选项C", "答案"]),
    "letter-and-text.csv": planets(ABC, "B. Jupiter"),
    "unicode-text.txt": planets(ABC, encoding="utf-16", delimiter="\t", lineterminator="\r\n"),
    "big-endian.csv": b"\xfe\xff" + planets(ABC, encoding="utf-16-be"),
    "fenced.csv": b"```csv\n" + planets(ABC) + b"```\n",
    "header-again.csv": planets(ABC) + b"Question,a,b,c,ANSWER \n",
}


@pytest.mark.parametrize("name", SAME)
def test_options_and_answers_are_found_as_people_write_them(score, serve, name):
    assert values(score(server := serve(lambda asked: "B"), name, SAME[name])) == [100]
    assert prompts(server) == [PLANETS]


THREE = b"question,answer,category\n"
REFUSED = {
    "letters.csv": (planets(["question", "first", "second", "third", "answer"]), "row 2: its answers point at options"),
    "endings.csv": (planets(["question", "ending0", "ending1", "ending2", "answer"], 1), "ending0, ending1, ending2"),
    "texts.csv": (planets(["question", "Reply 1", "Reply 2", "Reply 3", "answer"], "Jupiter"), "Reply 1, Reply 2"),
    "list.jsonl": (lines([dict(question="q", endings=OPTIONS, answer=2)]), "choices=COLUMN"),
    "disagree.csv": (planets(ABC, "B. Venus"), "row 2: the answer 'B. Venus' is not"),
    "clause.csv": (THREE + b"Largest?,Jupiter,space\nIs it red, or blue?,red\n", "row 3: the comma in"),
    "short.csv": (THREE + b"Where?,Paris, France\nLargest?,Jupiter\n", "row 2: the comma in"),
    "full-width.csv": (THREE + b"Largest?,Jupiter,space\nWhere?,Paris, France\n", "row 3: the comma in"),
    "full-thousands.csv": (THREE + b"How many?,1,000\nLargest?,Jupiter,space\n", "row 2: the comma in"),
    "thousands.csv": (THREE + b"Largest?,Jupiter\nHow many?,1,000\n", "row 3: the comma in"),
    "empty-last.csv": (THREE + b"Largest?,Jupiter,\nWhere?,Paris, France,\n", "row 3: the comma in"),
    "reordered.csv": (b"question,answer\nq,a\nAnswer,Question\nb,r\n", "row 3: it repeats the header in another"),
    "quote.tsv": (b'question\tanswer\n"To be\tHamlet\nq\ta\nA foot is 12"\tyes\n', "row 2: a quote joins rows 2 to 4"),
    "quote-in-answer.tsv": (b'question\tanswer\n"To be\tHamlet\nA foot?\t12"\n', "row 2: a quote joins rows 2 to 3"),
    "legacy.csv": ("question,answer\nq,café\n".encode("cp1252"), "--custom-dataset-encoding"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_would_be_misread_is_refused(score, serve, name):
    content, cause = REFUSED[name]
    with pytest.raises(ConfigError) as refusal:
        score(server := serve(), name, content)
    assert cause in str(refusal.value) and not server.asked


@pytest.mark.parametrize(
    "rows",
    [
        b'"Is it red, or blue?",red\nLargest?,red,space\n',
        b"Is it red?, red, colour\nLargest?, red, space\n",
        b"Which?,red, space\nLargest?,red,space\n",
        b"Name a colour, red,colour\nLargest?,red,space\n",
    ],
)
def test_a_comma_between_cells_is_not_refused(score, serve, rows):
    assert values(score(serve(lambda asked: "red"), "q.csv", THREE + rows))[-1] == 100


@pytest.mark.parametrize(
    ("answers", "kind", "replies"),
    [
        ([0.1, 2.0], "float32", ["0.1", "2"]),
        ([b"Paris"], "binary", ["Paris"]),
        ([{"a": 1}, {"b": 2}, {"a": 3, "b": None}], None, ['{"a": 1}', '{"b": 2}', '{"a": 3, "b": null}']),
    ],
)
def test_parquets_own_types_read_as_they_were_written(score, serve, answers, kind, replies):
    import pyarrow
    from pyarrow import parquet

    columns = dict(question=[f"question {n}" for n in range(len(answers))], answer=pyarrow.array(answers, kind))
    parquet.write_table(pyarrow.table(columns), file := io.BytesIO())
    assert set(values(score(serve(lambda asked: replies[asked.row]), "q.parquet", file.getvalue()))) == {100}


def test_background_and_system_columns_are_sent_and_the_others_are_named(score, serve, caplog):
    row = dict(
        id=7, System="Be brief.", context=["One.", "Two."], Passage="Three.", question="Q?", answer="Yes", note="n"
    )
    score(server := serve(), "q.jsonl", lines([row]))
    asked = "Context: One.\n\nTwo.\n\nPassage: Three.\n\nQuestion: Q?\nAnswer: "
    assert server.bodies[0]["messages"] == [dict(role="system", content="Be brief."), dict(role="user", content=asked)]
    assert "these columns are not sent to the model: id, note." in caplog.text


def test_several_right_options_must_all_be_chosen(score, serve):
    right = ["A, C", "AC", "The correct options are (A) and (C).", "B is wrong.\nAnswer: C,A", "A. Mars\nC. Venus"]
    right += ["Mars and Venus", "答案：A、C", "A and C are correct.", "a, c", "['A', 'C']", "Option A and Option C"]
    wrong = ["A", "A, B, C", "The answer is A, and C is wrong.", "A or C", "a, b", "['A', 'B', 'C']", "a"]
    golds = ["A,C", "AC", "a; c", '["A", "C"]', "A、C", "C and A"] * 3
    content = table([ABC, *([f"question {n}", *OPTIONS, gold] for n, gold in enumerate(golds))])
    server = serve(lambda asked: (right + wrong)[asked.row])
    assert values(score(server, "q.csv", content)) == [pytest.approx(100 * 11 / 18, abs=0.01)]
    assert prompts(server)[0].endswith("C. Venus\nOne or more options are right. Give the letter of each.\nAnswer: ")


def test_an_option_that_reads_like_two_letters_is_one_option(score, serve):
    content = b"question,A,B,C,answer\nWhich blood group?,O,AB,other,AB\n"
    assert values(score(serve(lambda asked: "B"), "q.csv", content)) == [100]


LANDING = datetime.datetime(1969, 7, 20)
SHOWN = [
    (0.5, "0%", "50%"),
    (2134, "00000", "02134"),
    (3.5, '"$"#,##0.00', "$3.50"),
    (LANDING, "m/d/yyyy", "7/20/1969"),
    (True, "General", "TRUE"),
    (1234567.25, "General", "1234567.25"),
]


def xlsx_of(cells, **far):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in cells:
        book.active.append([value for value, _ in row])
        for cell, (_, code) in zip(book.active[book.active.max_row], row, strict=False):
            cell.number_format = code
    for place, value in far.items():
        book.active[place] = value
    book.save(file)
    return file.getvalue()


def xls_of(cells):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("quiz")
    for number, row in enumerate(cells):
        for column, (value, code) in enumerate(row):
            sheet.write(number, column, value, xlwt.easyxf(num_format_str=code))
    book.save(file)
    return file.getvalue()


def plain(*texts):
    return [(text, "General") for text in texts]


@pytest.mark.parametrize(("name", "write"), [("q.xlsx", xlsx_of), ("q.xls", xls_of)])
def test_a_workbooks_cells_are_what_the_user_sees(score, serve, name, write):
    cells, texts = [cell[:2] for cell in SHOWN], [cell[2] for cell in SHOWN]
    rows = [plain("question", "answer"), *([*plain(f"question {n}"), cell] for n, cell in enumerate(cells))]
    assert values(score(serve(lambda asked: texts[asked.row]), name, write(rows))) == [100]
    rows = [plain("question", *"ABCDEF", "answer"), [*plain("Which?"), *cells, cells[2]]]
    assert values(score(server := serve(lambda asked: "C"), name, write(rows))) == [100]
    assert prompts(server)[0].split("\n")[1:-1] == [
        f"{letter}. {text}" for letter, text in zip("ABCDEF", texts, strict=True)
    ]


def test_an_open_document_has_its_shown_texts_and_merged_cells(score, serve):
    def cell(text, more=""):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("passage") + cell("question") + cell("answer"),
        cell('a<text:s text:c="2"/>b', 'table:number-rows-spanned="2"') + cell("q") + cell("50%", 'office:value="0.5"'),
        "<table:covered-table-cell/>" + cell("50%", 'table:number-columns-repeated="2"'),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body += '<table:table-row table:number-rows-repeated="1048570"><table:table-cell/></table:table-row>'
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("content.xml", f"<office:body {names}><table:table>{body}</table:table></office:body>")
    assert values(score(server := serve(lambda asked: "50%"), "q.ods", file.getvalue())) == [100]
    assert prompts(server) == [f"Passage: a  b\n\nQuestion: {question}\nAnswer: " for question in ("q", "50%")]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (-1200, "#,##0;[Red](#,##0)", "(1,200)"),
        (-3.5, '"$"0.00', "-$3.50"),
        (3.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$3.50"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$0.00"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (0.5, "# ?/?", "1/2"),
        (1.75, "# ??/??", "1 3/4"),
        (12345, "0.00E+00", "1.23E+04"),
        (12345678, "000-00-0000", "012-34-5678"),
        (2025550123, "[<=9999999]###-####;(###) ###-####", "(202) 555-0123"),
        (1500000, '0.0,,"M"', "1.5M"),
        (1500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "1.5K"),
        (12, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "12"),
        (-12, '[>=1000]0.0,"K";0" m"', "-12 m"),
        (2500000, '[<1000]0;[<1000000]0.0,"K";0.0,,"M"', "2.5M"),
        (1000, '[<1000]0;0.0,"K"', "1.0K"),
        (0, '[=1]"Yes";[=0]"No"', "No"),
        (2, '[=1]"Yes";[=0]"No"', "2"),
        (-5, '"$"0.00_);[Red]"$"0.00', "-$5.00"),
        (-5, "0;-0", "-5"),
        (-5, '0;0 "CR"', "5 CR"),
        (-0.001, "0.00", "0.00"),
        (0, "0;-0;;@", "0"),
        (12345, "##0.0E+0", "12.3E+3"),
        (0.009999, "0.00E+00", "1.00E-02"),
        (7, '0 "days"', "7 days"),
        (LANDING, "d-mmm-yy", "20-Jul-69"),
        (LANDING, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Sunday, July 20, 1969"),
        (LANDING, 'yyyy"年"m"月"d"日"', "1969年7月20日"),
        (LANDING.replace(hour=20, minute=7), "yyyy-mm-dd h:mm AM/PM", "1969-07-20 8:07 PM"),
        (datetime.time(0, 3, 5), "mm:ss", "03:05"),
        (datetime.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_number_formats(value, code, text):
    assert displayed(value, code) == text


@pytest.mark.parametrize(("shown", "read"), [("5.00", "-5.00"), ("-5.00", "-5.00"), ("(5.00)", "(5.00)"), ("", "-5")])
def test_an_opendocument_number_keeps_its_sign(tmp_path, shown, read):
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    row = "<table:table-row><table:table-cell {}><text:p>{}</text:p></table:table-cell></table:table-row>"
    rows = row.format("", "question") + row.format('office:value="-5"', shown)
    with zipfile.ZipFile(tmp_path / "q.ods", "w") as book:
        book.writestr("content.xml", f"<table:table {names}>{rows}</table:table>")
    assert records(tmp_path / "q.ods") == [(2, [read])]


def test_any_number_format_gives_text():
    draw = random.Random(16)
    pieces = [*'0#?,.%/; -"\\_*@ymdhs', "E+", "[Red]", "[h]", "[$€-2]", "AM/PM", "General", "[<5]"]
    for _ in range(3000):
        code = "".join(draw.choices(pieces, k=draw.randint(1, 6)))
        assert isinstance(displayed(draw.choice([0, -1.5, 0.004, 25404.5, 1e300]), code), str)


def records(path):
    return [(number, list(cells)) for number, _, cells in read_records(DataFile(path, frozenset(["question"])))]


def test_a_stray_space_far_away_costs_no_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "LARGE", 0)
    monkeypatch.setattr(xlsx._Sheet, "_stored_values", None)  # its memory is not Python's, and would not be traced
    (path := tmp_path / "q.xlsx").write_bytes(xlsx_of([plain("question", "answer"), plain("q", "a")], Z1048576=" "))
    tracemalloc.start()
    assert records(path) == [(2, ["q", "a"])]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_a_large_sheet_reads_as_a_small_one(tmp_path, monkeypatch):
    rows = [plain(None), plain(None, "question", "answer", "x"), *[plain(None, "a\nb", 0.1 + 0.2, False)] * 40]
    (path := tmp_path / "q.xlsx").write_bytes(xlsx_of(rows))
    small = records(path)
    monkeypatch.setattr(xlsx, "LARGE", 0)
    monkeypatch.setattr(xlsx._Sheet, "_shown_values", None)
    assert records(path) == small and small[0] == (3, ["", "a\nb", "0.3", "FALSE"])
