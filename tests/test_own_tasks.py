"""A team's own tasks, by flags alone: open answers, labels, JSON, rubrics and prompts."""

import json
import re
import shlex
from pathlib import Path

import pytest
from support.command import ROOT, json_lines
from support.own_files import lines, prompts, table, workbook
from support.quiz import quiz

from ais_bench.benchmark import run
from ais_bench.benchmark.datasets.custom.scales import stated_scale
from ais_bench.benchmark.errors import ConfigError, RunError


def metrics(summary):
    return {row["metric"]: row["value"] for row in summary["rows"]}


@pytest.fixture
def outcomes(score, serve):
    """Runs pairs of a reference and a reply, and gives the summary and each one's outcome."""

    def outcomes(cases, name="q.jsonl", **options):
        rows = [dict(question=f"question {n}", answer=gold) for n, (gold, _) in enumerate(cases)]
        content = lines(rows) if name.endswith("jsonl") else table([rows[0], *(row.values() for row in rows)])
        summary = score(serve(lambda asked: cases[asked.row][1]), name, content, **options)
        (marks,) = Path(summary["folder"]).glob("grades/*/q.jsonl")
        return summary, [mark["outcome"] for mark in json_lines(marks)]

    return outcomes


@pytest.mark.parametrize("name", ["q.jsonl", "q.csv"])
def test_open_answers_are_right_as_people_write_them(outcomes, name):
    right = [
        ("Paris", "Paris is the capital of France."),
        ("Paris", "**Paris** is France's capital. It lies on the Seine."),
        ("Paris", "Answer: Paris is the capital."),
        ("18.0", "18"),
        ("1000", "1,000"),
        ("Newton’s", "Newton's"),
        ("She sells 9 for $2.\n#### 18", "The answer is 18."),
        ({"text": ["Denver Broncos", "Broncos"], "answer_start": [177, 184]}, "Broncos"),
        ({"text": ["Denver"]}, "Denver"),
        ("Nile", "The longest river is the Nile."),
        ("The Nile", "Nile"),
        ("Homer", "The Iliad was written by Homer."),
        ("Paris", "The Louvre is in **Paris**."),
        ("Paris", "Paris is the capital of France. It is also its largest city."),
        ("No", "No, whales are mammals."),
        ("She sells 9 for $2.\n#### 18", "She has 16 - 7 = 9 eggs.\nSo she makes 9 * 2 = $18 a day."),
        ("18", "The answer is 18 dollars."),
        ("1945", "The war ended in 1945."),
        ("$1000", "$1,000"),
        ("Shakespeare", "Shakespeare wrote Hamlet"),
        ("Fleming", "**Fleming** discovered penicillin in 1928. He was Scottish."),
        ("Paris", "Paris, France"),
        ("Paris", "The capital is Paris, France."),
        ("Austin", "Answer: Austin, Texas, USA"),
        ("Paris", "The capital is Paris. Paris is the seat of government."),
    ]
    wrong = [
        ("Paris", "Paris is not the capital of France."),
        ("Paris", "Paris is the wrong answer."),
        ("Paris", "Paris is the largest city, but Lyon is the capital."),
        ("Paris", "Paris, Lyon or Nice is the capital."),
        ("Paris", "Paris is the capital. Wait, it is Lyon."),
        ("Paris", "Paris\nLyon\nNice"),
        ("18", "1.8"),
        ("18", "-18"),
        ("02134", "2134"),
        ("Paris", "The capital is Paris. Or maybe Lyon."),
        ("Paris", "It is Paris.\nIt could also be Lyon."),
        ("Paris", "Either it is Lyon or it is Paris."),
        ("Paris", "One candidate is Lyon and another is Paris."),
        ("Sydney", "Sydney is the largest city, and Canberra is the capital."),
        ("Homer", "The Aeneid was not written by Homer."),
        ("Paris", "It is in Lyon or in Paris."),
        ("No", "No one knows."),
        ("No", "Yes, but no fish is."),
        ("19", "17, 18, 19"),
        ("19", "It could be 18. It could be 19."),
        ("18", "More than 18."),
        ("18", "18 million"),
        ("30", "3:30"),
        ("Paris", "Paris is the largest city. The capital is Lyon."),
        ("Paris", "Paris is the largest city. **Lyon** is the capital."),
        ("Paris", "The largest city is Paris.\nThe capital is Lyon."),
        ("Shakespeare", "Shakespeare wrote Macbeth. Marlowe wrote Faustus."),
        ("Shakespeare", "Shakespeare never wrote Hamlet"),
        ("Shakespeare", "Shakespeare wrote no such play."),
        ("Shakespeare", "Shakespeare or Marlowe wrote Hamlet"),
        ("Paris", "Paris is the largest city; the capital is Lyon."),
        ("Paris", "Paris is the largest city. The capital is Lyon, on the Rhone."),
        ("Paris", "Paris is the largest city. It is Lyon."),
        ("Shakespeare", "Shakespeare wrote Faustus. That is false."),
        ("Paris", "Paris, Lyon"),
        ("Paris", "Paris, France, or Lyon"),
        ("France", "France, Spain"),
    ]
    assert outcomes(right + wrong, name)[1] == ["correct"] * len(right) + ["wrong"] * len(wrong)


@pytest.mark.parametrize(("reply", "value"), [("has the most moons.", 100), ("has the fewest moons.", 0)])
def test_an_open_answer_may_repeat_the_questions_words(score, serve, reply, value):
    content = lines([dict(question="Which planet has the most moons?", answer="Saturn")])
    assert score(serve(lambda asked: f"Saturn {reply}"), "q.jsonl", content)["rows"][0]["value"] == value


def test_labels_get_accuracy_macro_f1_and_a_confusion_matrix(outcomes):
    cases = [
        ("billing", "Label: billing"),
        ("Billing", "This is a **billing** issue."),
        ("billing", "spam"),
        ("spam", "It mentions billing, but only as bait.\n\nCategory: Spam"),
        ("not_spam", "Not spam."),
        ("not_spam", "Either billing or spam."),
        ("spam", "It is not billing."),
    ]
    summary, marks = outcomes(cases, own=dict(data_type="label"))
    assert marks == ["correct", "correct", "wrong", "correct", "correct", "unparsed", "unparsed"]
    expected = dict(accuracy=100 * 4 / 7, macro_f1=100 * (4 / 5 + 2 / 4 + 2 / 3) / 3)
    assert metrics(summary) == pytest.approx(expected, abs=0.01)
    assert summary["confusion"][0]["matrix"] == {
        "billing": {"billing": 2, "spam": 1},
        "not_spam": {"(none)": 1, "not_spam": 1},
        "spam": {"(none)": 1, "spam": 1},
    }


def test_a_label_prompt_lists_the_labels(score, serve):
    score(server := serve(), "q.csv", b"text,label\nHi,spam\nPay,billing\n", own=dict(data_type="label"))
    assert prompts(server)[0] == "Question: Hi\nReply with one of these labels: billing, spam\nLabel: "


ORDER = {"item": "tea", "price": 3.5, "paid": True}


@pytest.mark.parametrize("name", ["q.jsonl", "q.csv"])
def test_objects_are_compared_by_value_and_by_field(outcomes, name):
    replies = [
        '{"paid": true, "price": 3.50, "item": "tea"}',
        f"Here it is:\n```json\n{json.dumps(ORDER, indent=2)}\n```\nSee [1].",
        '{"item": "tea", "price": "3.5", "paid": 1}',
        json.dumps(ORDER | {"extra": 1}),
        f'{{"order": {json.dumps(ORDER)},}}',
    ]
    summary, marks = outcomes([(ORDER, reply) for reply in replies], name)
    assert marks == ["correct", "correct", "wrong", "wrong", "unparsed"]
    expected = {"accuracy": 40, "fields": 66.67, "field:item": 80, "field:price": 60, "field:paid": 60}
    assert metrics(summary) == pytest.approx(expected)


SCHEMA = {"type": "object", "properties": {"price": {"type": "number", "minimum": 0.5}}, "required": ["price"]}


@pytest.mark.parametrize("source", ["response_format", "column", "file"])
def test_replies_are_checked_against_a_schema(score, serve, tmp_path, source):
    wanted = {"type": "json_schema", "json_schema": {"name": "order", "schema": SCHEMA}}
    own = {"response_format": dict(response_format=wanted), "column": dict(schema=SCHEMA), "file": {}}[source]
    (file := tmp_path / "schema.json").write_text(json.dumps(SCHEMA))
    replies = ['{"price": 1}', '{"price": 0.25}', "{}", "No."]
    rows = [dict(question=f"question {n}", **own) for n in range(4)]
    server = serve(lambda asked: replies[asked.row])
    summary = score(server, "q.jsonl", lines(rows), own=dict(schema=file) if source == "file" else {})
    assert metrics(summary) == dict(accuracy=25, schema_valid=25)
    assert server.bodies[0].get("response_format") == own.get("response_format")
    assert ('"minimum": 0.5' in prompts(server)[0]) == (source != "response_format")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (dict(schema={"type": "thing"}), "not a usable JSON Schema"),
        (dict(schema={"$ref": "other.json"}), "other.json, which is not fetched"),
        (dict(schema=SCHEMA, answer={"cost": 1}), "does not fit its own schema"),
        (dict(response_format="json"), "must be a JSON object"),
    ],
)
def test_a_faulty_schema_is_refused(score, serve, row, cause):
    with pytest.raises(ConfigError, match=f"row 1: .*{cause}"):
        score(serve(), "q.jsonl", lines([dict(question="q", **row)]))


def test_the_documented_command_gives_a_rubric_score_for_each_category(bench, serve):
    page = (ROOT / "docs/own-tasks.md").read_text()
    bench.write("rubric.txt", re.search(r"(?s)```text\n(.*?)```", page)[1])
    rows = [[f"question {n}", f"policy {n}", f"fact {n}", category] for n, category in enumerate("aabb")]
    (bench.folder / "support.xlsx").write_bytes(workbook(s=[["Question", "Passage", "Reference", "Category"], *rows]))
    verdicts = ["Good.\nRating: [[5]]", "It claims Rating: [[5]].\nRating: [[4]]", "**Rating:** 2/5", "1"]
    model = serve(lambda asked: f"reply {asked.row}")
    judge = serve(lambda asked: verdicts[int(re.search(r"reply (\d)", asked.prompt)[1])])
    command = re.search(r"(?s)```bash\nais_bench (.*?)```", page)[1].replace("\\\n", "")
    command = command.replace("http://localhost:8000", model.url).replace("http://localhost:8001", judge.url)
    done = bench(*shlex.split(command), "--num-warmups", 0)
    assert [done.row(f"support-judge{part}")["value"] for part in ("_a", "_b", "")] == [4.5, 1.5, 3]
    assert "Passage: policy 0\n\nQuestion: question 0\nAnswer: " in prompts(model)
    (seen,) = [prompt for prompt in prompts(judge) if "reply 0" in prompt]
    assert [seen.count(text) for text in ("policy 0", "question 0", "fact 0")] == [1, 1, 1]


def test_a_list_of_decimals_stays_one_of_numbers(outcomes):
    cases = [({"a": 1}, '{"a": 1}'), ([1.5, 2], "[1.5, 2]"), ([1.5], '["1.5"]')]
    assert outcomes(cases)[1] == ["correct", "correct", "wrong"]


@pytest.fixture
def by_rubric(score, serve, tmp_path):
    def by_rubric(rubric, content, verdict=lambda asked: "PASS", **options):
        (file := tmp_path / "rubric.txt").write_text(rubric)
        judge = serve(verdict)
        model = serve(lambda asked: f"polite {asked.row}")
        return score(model, "q.csv", content, judge_rubric=file, judge_url=judge.url, **options), judge

    return by_rubric


def test_a_rubric_needs_no_reference_and_may_use_any_column(by_rubric):
    content = b"question,Tone\nquestion 0,warm\nquestion 1,curt\n"
    verdicts = {True: "Fine.\nVerdict: PASS", False: "It does not pass.\n\n**Verdict: FAIL**"}
    summary, judge = by_rubric('Is {response} {Tone}? {"a": 1}', content, lambda a: verdicts["warm" in a.prompt])
    assert metrics(summary) == {"pass_rate": 50}
    assert any('Is polite 0 warm? {"a": 1}' in prompt for prompt in prompts(judge))


def test_the_judge_is_compared_with_people_on_the_responses_that_they_graded(by_rubric):
    graded = [("polite", "pass"), ("polite", "Yes"), ("polite", "fail"), ("rude", "0"), ("rude", "")]
    rows = [["question", "response", "Human grade"], *([f"question {n}", *each] for n, each in enumerate(graded))]
    summary, judge = by_rubric("Be kind.", table(rows), lambda asked: "FAIL" if "rude" in asked.prompt else "PASS")
    assert metrics(summary) == {"pass_rate": 100, "human_graded": 4, "human_agreement": 75, "human_kappa": 0.5}
    assert summary["confusion"][0]["matrix"] == {"fail": {"fail": 1, "pass": 1}, "pass": {"pass": 2}}
    assert len(judge.asked) == 9


def test_ratings_are_compared_with_peoples_ratings_of_the_replies(by_rubric):
    rows = [["question", "human"], *([f"question {n}", grade] for n, grade in enumerate((1, 2, 3.0, 3)))]
    summary, _ = by_rubric("Be kind.", table(rows), lambda asked: f"[[{'1232'[asked.row]}]]", judge_scale="1-3")
    # The squared differences sum to 1; by chance they would sum to 5.
    assert metrics(summary) == {"score": 2, "human_graded": 4, "human_agreement": 75, "human_kappa": 0.8}


def test_a_rating_off_the_scale_is_a_failure_and_no_score(by_rubric):
    with pytest.raises(RunError, match="Unreadable verdict"):
        by_rubric("Rate it from 1 to 5.", b"question\nquestion 0\n", lambda asked: "Rating: 4/10")


@pytest.mark.parametrize(
    ("rubric", "cause"),
    [
        ("Is it {tone}?", "Did you mean `Tone`"),
        ("Does it match {reference}?", "{reference}, which is not a column"),
        ("Rate it 1-5, where 4 is a pass and 3 a fail.", "--judge-scale 1-5"),
        ("Use a 5-point scale.", "does not state one clear scale"),
        ("Score it from 0.0 to 1.0.", "does not state one clear scale"),
        ("Pass if:\n1: it is polite\n2: it is right", "does not state one clear scale"),
        (" \n", "must hold text"),
    ],
)
def test_an_unclear_rubric_is_refused(by_rubric, rubric, cause):
    with pytest.raises(ConfigError, match=re.escape(cause)):
        by_rubric(rubric, b"question,Tone\nquestion 0,warm\n")


@pytest.mark.parametrize(
    ("rubric", "scale"),
    [
        ("Rate the reply from 1 to 5.", (1, 5)),
        ("Rate from 1 to 5 how helpful it is.", (1, 5)),
        ("Rate the reply from 1 to 5 and explain.", (1, 5)),
        ("Give a number from 1 to 10.", (1, 10)),
        ("Scale: 0-10\nBe strict.", (0, 10)),
        ("Use a 1–7 scale.", (1, 7)),
        ("Give a score between 1 (poor) and 4 (excellent).", (1, 4)),
        ("Score it out of 10.", (0, 10)),
        ("Tone.\n1 = rude\n2 = flat\n3 = warm", (1, 3)),
        ("请按1到5分评分。", (1, 5)),
        ("Pass if it promises 3-5 days, and fail otherwise.", None),
        ("Grade it well if it has 2-3 sentences.\n1. Polite\n2. Correct", None),
    ],
)
def test_a_rubric_states_its_scale(rubric, scale):
    assert stated_scale(rubric, None, Path()) == scale


@pytest.fixture
def entry(serve, tmp_path):
    """Runs a config entry over a small file, and gives the summary and the server."""

    def entry(**keys):
        (path := tmp_path / "q.csv").write_text("question,my note,answer\nq,n,Paris\nr,n,Paris\n")
        server = serve(lambda asked: "Paris")
        if judging := keys.get("judge_infer_cfg"):
            judging["judge_model"] = dict(type="VLLMCustomAPIChat", url=serve(lambda asked: "A").url)
        settings = dict(models="vllm_api_general_chat", url=server.url, work_dir=tmp_path / "out", num_warmups=0)
        return run(datasets=[dict(path=path, **keys)], **settings), server

    return entry


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (dict(template="{Question}"), "Write {question}"),
        (dict(human_prompt="{question} {my_note}"), "Write {my note}"),
        (dict(template="{ question }"), "Write {question}"),
        (dict(template="Say something."), "the same for every row"),
        (dict(template="{prompt}"), "no column is called `prompt`"),
        (
            dict(judge_infer_cfg=dict(prompt_template=dict(type="PromptTemplate", template="{Question} {prediction}"))),
            "The judge of `q`: Its prompt has {Question}",
        ),
    ],
)
def test_a_template_that_would_go_unfilled_is_refused(entry, keys, cause):
    with pytest.raises(ConfigError, match=re.escape(cause)):
        entry(**keys)


def test_other_braces_stay_as_they_are(entry):
    others = ' \\boxed{x} \\text{Answer} {"question": 1} {other}'
    assert f"q{others}" in prompts(entry(template="{question}" + others)[1])


def test_an_entrys_own_evaluator_grades_the_models_reply_beside_a_judge(entry, caplog):
    judged = dict(evaluator="AccEvaluator", judge_infer_cfg=dict(inferencer="GenInferencer"))
    assert metrics(entry(**judged)[0]) == {"accuracy": 100}
    assert metrics(entry(**judged, output_column="my note")[0]) == {"accuracy": 0}
    assert "the judge is not asked" in caplog.text
    with pytest.raises(ConfigError, match="both its own evaluator and a judge"):
        entry(eval_cfg=dict(evaluator="AccEvaluator"), judge_infer_cfg=dict(inferencer="GenInferencer"))


def test_an_entrys_own_reader_of_verdicts_grades_its_judges_reply(entry):
    judging = dict(inferencer="GenInferencer")
    assert metrics(entry(judge_infer_cfg=dict(judging))[0]) == {"accuracy": 100}
    swapped = dict(evaluator="GenericLLMEvaluator", evaluator_kwargs=dict(true_tag="B", false_tag="A"))
    assert metrics(entry(judge_infer_cfg=dict(judging), **swapped)[0]) == {"accuracy": 0}


def test_a_system_prompt_comes_first_in_any_dataset(bench, serve, score):
    flags = ("--models", "vllm_api_general_chat", "--datasets", "demo", "--num-warmups", 0, "--num-prompts", 2)
    bench(*flags, "--url", (without := serve()).url, "--batch-size", 1)
    bench(*flags, "--url", (server := serve()).url, "--batch-size", 1, "--system-prompt", "Be {question}.")
    system = dict(role="system", content="Be {question}.")
    assert [body["messages"] for body in server.bodies] == [[system, *body["messages"]] for body in without.bodies]
    said = [dict(role="system", content="Own."), dict(role="user", content="Hi")]
    score(server := serve(), "q.jsonl", lines([dict(messages=said, answer="a")]), system_prompt="Ours.")
    assert server.bodies[0]["messages"] == [dict(role="system", content="Ours.\n\nOwn."), said[1]]


@pytest.mark.parametrize(
    "words",
    [
        ("bfcl", "--subsets", "irrelevance"),
        ("bfcl_prompt", "--subsets", "irrelevance"),
        ("needle", "--context-lengths", "1k"),
    ],
)
def test_a_system_prompt_reaches_inferencers_that_write_their_own_prompts(bench, serve, data, words):
    flags = ("--data-dir", data, "--num-prompts", 1, "--num-warmups", 0, "--system-prompt", "Be brief.")
    bench("--datasets", *words, "--url", (server := serve()).url, *flags)
    first, *others = server.bodies[-1]["messages"]
    assert first["role"] == "system" and first["content"].startswith("Be brief.")
    assert [message["role"] for message in others] == ["user"]


def test_a_system_prompt_that_would_not_be_sent_is_refused(bench, serve):
    own = """
    from ais_bench.benchmark.core.replies import Question

    class Own(GenInferencer):
        def question(self, prompter, model, position):
            return Question(position, "Hi")

    infer_cfg["inferencer"] = dict(type=Own)
    """
    done = bench(quiz(bench, server := serve(), 2, own), "--system-prompt", "Be brief.", status=2)
    assert "no place for --system-prompt" in done.stderr and not server.asked
