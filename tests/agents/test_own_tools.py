"""Users' rows with tools, and the vendors' schema cases."""

import json

import pytest
from support.server import error
from support.tool_replies import CHAT, calling, grades

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "number", "default": 1}},
    "required": ["city"],
}
TOOLS = [{"type": "function", "function": {"name": "weather", "description": "A forecast.", "parameters": SCHEMA}}]
OSLO = {"name": "weather", "arguments": {"city": "Oslo"}}


def write(bench, *rows):
    full = [
        {"messages": [{"role": "user", "content": f"question {n}"}], "tools": TOOLS} | r for n, r in enumerate(rows)
    ]
    return ("--custom-dataset-path", bench.write("rows.jsonl", "\n".join(map(json.dumps, full))))


def test_rows_with_tools_need_no_code(bench, serve):
    longer = {"type": "function", "function": {"name": "weather", "arguments": '{"city": "Rome", "days": 1.5}'}}
    closing = [{"role": "user", "content": "question 7"}, {"role": "assistant", "tool_calls": [longer]}]
    cases = [
        ({}, "Hello.", "correct"),
        (
            {"tool_calls": [OSLO], "tool_choice": "required"},
            calling(("weather", {"city": "Oslo", "days": 1.0})),
            "correct",
        ),
        ({"tool_calls": [OSLO]}, calling(("weather", {"city": "Rome"}), finish="stop"), "wrong"),
        ({"tool_calls": [OSLO]}, calling(("weather", {"city": 7})), "wrong"),
        ({"tool_calls": [OSLO]}, calling(("weather", '{"city": "Os')), "unparsed"),
        ({"tool_calls": [OSLO]}, "It is cold.", "wrong"),
        ({"tool_calls": []}, calling(("weather", {"city": "Oslo"})), "wrong"),
        ({"messages": closing}, calling(("weather", {"days": 1.5, "city": "Rome"})), "correct"),
    ]
    server = serve(lambda asked: cases[asked.row][1])
    run = bench(*CHAT, "--url", server.url, *write(bench, *(case[0] for case in cases)))
    assert [grade["outcome"] for grade in grades(run)] == [case[2] for case in cases]
    assert json.loads(grades(run)[1]["gold"]) == [{"function": OSLO}]
    figures = {row["metric"]: row["value"] for row in run.summary["rows"]}
    assert figures == {"accuracy": 37.5, "schema_validity": 66.67, "malformed_arguments": 16.67, "trigger_f1": 83.33}
    assert all(body["tools"] == TOOLS for body in server.bodies) and "not sent" not in run.stderr
    assert [asked.row for asked in server.asked if asked.body.get("tool_choice") == "required"] == [1]


def test_a_conversation_in_anthropics_form(bench, serve):
    def using(city):
        block = {"type": "tool_use", "id": city, "name": "weather", "input": {"city": city}}
        return {"role": "assistant", "content": [{"type": "text", "text": "I will look."}, block]}

    result = {"type": "tool_result", "tool_use_id": "Rome", "content": [{"type": "text", "text": "Sun."}]}
    messages = [{"role": "user", "content": "Hi"}, using("Rome"), {"role": "user", "content": [result]}, using("Oslo")]
    server = serve(lambda asked: calling(("weather", {"city": "Oslo"})))
    assert bench(*CHAT, "--url", server.url, *write(bench, {"messages": messages})).row()["value"] == 100
    _, called, answered = server.bodies[0]["messages"]
    assert called["tool_calls"][0]["function"] == {"name": "weather", "arguments": '{"city":"Rome"}'}
    assert answered == {"role": "tool", "tool_call_id": "Rome", "content": "Sun."}


@pytest.mark.parametrize("first", [{"answers": json.dumps([OSLO])}, {"answers": []}, {"tools": [], "tool_calls": []}])
def test_calls_are_graded_whichever_row_comes_first(bench, serve, first):
    server = serve(lambda asked: calling(("weather", {"city": "Oslo"})) if asked.row or any(first.values()) else "Hi.")
    run = bench(*CHAT, "--url", server.url, *write(bench, first, {"ground_truth": [OSLO]}))
    assert run.row(metric="accuracy")["value"] == run.row(metric="trigger_f1")["value"] == 100


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"tool_calls": [{"name": "other"}]}, "there is no tool `other`"),
        ({"tool_calls": [{"name": "weather", "arguments": {"city": "Oslo", "days": "2"}}]}, "not of type 'number'"),
        ({"tool_calls": [{"name": "weather", "args": {}}]}, "Put its arguments in `arguments`"),
        ({"tool_calls": [{"name": "weather", "arguments": "{"}]}, "not a JSON object"),
        ({"tools": [{"name": "f", "parameters": {"type": "dict"}}]}, "not a usable JSON Schema"),
        ({"tools": '[{"name": "f"'}, "Write a JSON list"),
        ({"expected": [OSLO]}, "--custom-dataset-columns tool_calls=expected"),
        ({"gold": "weather(city='Oslo')"}, "`gold` holds a call"),
    ],
)
def test_a_bad_row_is_named(bench, row, message):
    refusal = bench(*CHAT, *write(bench, {}, row), status=2).stderr
    assert "row 2" in refusal and message in refusal


@pytest.mark.parametrize("model", ["vllm_api_general", "tgi_api_general", "hf_demo"])
def test_a_back_end_without_tools_is_refused(bench, model):
    assert "cannot take" in bench("--models", model, *write(bench, {}), status=2).stderr


def test_a_load_test_sends_the_rows_tools(bench, serve):
    server = serve(lambda asked: calling(("weather", {"city": "Oslo"})))
    bench(*CHAT, "--url", server.url, *write(bench, {}, {}), "--mode", "perf")
    assert len(server.bodies) >= 2 and all(body["tools"] == TOOLS for body in server.bodies)


def test_the_vendors_schema_cases(bench, serve, data):
    def answer(asked):
        function = asked.body["tools"][0]["function"]
        if "anyOf" in str(function):
            return error(400, "Unsupported keyword in the JSON schema")
        return calling((function["name"], {"value": "x"} if function.get("strict") else {}))

    server = serve(answer)
    run = bench(*CHAT, "--url", server.url, "--datasets", "tool_schemas", "--data-dir", data)
    kimi, gpt_oss = run.row("tool_schemas_kimi"), run.row("tool_schemas_gpt_oss")
    assert (gpt_oss["samples"], gpt_oss["value"]) == (30, 16.67)  # five cases have a tool without parameters
    assert kimi["samples"] == 204 and 0 < kimi["value"] < 50 and kimi["rejected"] and run.summary["complete"]
    assert sum(body.get("tool_choice") == "required" for body in server.bodies) == kimi["samples"]
