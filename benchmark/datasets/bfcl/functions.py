"""How BFCL shows a row's functions to a model. All wording is the protocol's, from github.com/ShishirPatil/gorilla."""

from __future__ import annotations

import json
from typing import Any, Literal

from ...core.tools import ToolSpec, tool_spec

Function = dict[str, Any]
Language = Literal["Python", "Java", "JavaScript"]

MORE_FUNCTIONS = "I have updated some more functions you can choose from. What about now?"
_TASK = (
    "You are given a question and a set of possible functions. Based on the question, you will need to make one or "
    "more function/tool calls to achieve the purpose."
)
_ABSTAIN = (
    "If none of the functions can be used, point it out. If the given question lacks the parameters required by the "
    "function, also point it out."
)
_FORMAT = (
    "You should only return the function calls in your response.\n\nIf you decide to invoke any of the function(s), "
    "you MUST put it in the format of [func_name1(params_name1=params_value1, params_name2=params_value2...), "
    "func_name2(params)]"
)
_TURNS = (
    "You SHOULD NOT include any other text in the response.\n\nAt each turn, you should try your best to complete the "
    "tasks requested by the user within the current turn. Continue to output functions to call until you have "
    "fulfilled the user's request to the best of your ability. Once you have no more functions to call, the system "
    "will consider the current turn complete and proceed to the next turn or task."
)
_SYNTAX = {"Python": "Python 3", "Java": "Java 8 SDK", "JavaScript": "JavaScript"}
_NOT_TEXT = "they are not in string representation."
_SCHEMA_TYPES = {
    **dict.fromkeys(("integer", "byte", "short", "long", "Bigint"), "integer"),
    **dict.fromkeys(("number", "float", "double"), "number"),
    **dict.fromkeys(("boolean", "bool"), "boolean"),
    **dict.fromkeys(("array", "list", "tuple", "ArrayList", "Array", "Queue", "Stack"), "array"),
    **dict.fromkeys(("dict", "object", "HashMap", "Hashtable"), "object"),
}


def language_of(category: str) -> Language:
    return "JavaScript" if category.endswith("javascript") else "Java" if category.endswith("java") else "Python"


def described(function: Function, language: Language) -> Function:
    """With its language named. In Java and JavaScript, every argument is asked for as source text."""
    note = f" Note that the provided function is in {_SYNTAX[language]} syntax."
    function = function | {"description": function["description"] + note}
    if language != "Python":
        properties = {name: _as_text(own, language) for name, own in function["parameters"]["properties"].items()}
        function["parameters"] = function["parameters"] | {"properties": properties}
    return function


def _as_text(parameter: dict[str, Any], language: Language) -> dict[str, Any]:
    parameter, kind = dict(parameter), parameter["type"]
    if kind == "any":
        note = f" This parameter can be of any type of {language} object in string representation."
    else:
        note = f" This is {language} {kind} type parameter in string representation."
    if kind in ("Array", "ArrayList", "array"):
        note += f" The list elements are of type {parameter.pop('items')['type']}; {_NOT_TEXT}"
    elif kind == "dict" and "properties" in parameter:
        entries = json.dumps(parameter.pop("properties"))
        note += f" The dictionary entries have the following schema; {_NOT_TEXT} {entries}"
    return parameter | {"type": "string", "description": parameter["description"] + note}


def tool_name(name: str) -> str:
    return name.replace(".", "_")


def as_tool(function: Function) -> ToolSpec:
    parameters = function["parameters"]
    schema = parameters | {"type": "object", "properties": _properties(parameters["properties"])}
    return tool_spec(function | {"name": tool_name(function["name"]), "parameters": schema})


def _properties(properties: dict[str, Any]) -> dict[str, Any]:
    converted = {name: _schema(own) for name, own in properties.items()}
    for name, own in properties.items():
        if own.get("type") == "float":
            converted[name] |= {"format": "float", "description": own["description"] + " This is a float type value."}
    return converted


def _schema(given: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """The protocol converts two levels of `items`, and no more."""
    schema: dict[str, Any] = given | {"type": _SCHEMA_TYPES.get(given.get("type", ""), "string")}
    if schema["type"] in ("array", "object") and depth < 2:
        if "properties" in schema:
            schema["properties"] = _properties(schema["properties"])
        elif "items" in schema:
            schema["items"] = _schema(schema["items"], depth + 1)
    return schema


def system_prompt(functions: list[Function], version: int) -> str:
    expert, listed = "You are an expert in composing functions.", "Here is a list of functions in"
    if version == 3:
        rules = f"{expert} {_TASK}\n{_ABSTAIN}\n{_FORMAT}\n{_TURNS}"
        return f"{rules}\n\n{listed} JSON format that you can invoke.\n{functions}\n\n"
    rules = f"{expert}{_TASK} {_ABSTAIN}\n\n{_FORMAT}.  {_TURNS}"
    return f"{rules}\n\n{listed} json format that you can invoke.\n{json.dumps(functions, indent=4)}\n"
