"""Two vendors' checks that a server's tool calls fit their schemas: Moonshot's verifier, and OpenAI's for gpt-oss."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import structs

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, ICL_INFERENCERS, LOAD_DATASET
from ..core.replies import Question, Reply, Send, Transcript
from ..core.tools import arguments_of, shown_calls, tool_spec
from ..grading.tool_calls import call_error
from ..models.base import Model
from ..models.engine.faults import Cause, Fault
from ..openicl.icl_evaluator import TranscriptEvaluator
from ..openicl.icl_inferencer import GenInferencer
from ..openicl.prompter import Prompter
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, Web
from .utils.files import first_file, json_document, json_lines, text_lines

# The prompt and the tool are those of tests/tool_call_json_schema in MoonshotAI/Kimi-Vendor-Verifier.
_KIMI_TOOL = {
    "name": "kvv_walle_case",
    "description": "Submit minimal JSON arguments that validate against this JSON Schema.",
}
_KIMI_PROMPT = (
    "Call the kvv_walle_case tool exactly once with minimumruntime arguments that satisfy its parameter schema, try "
    "your best to create the arguments. Do not copy or describe the JSON Schema itself. Do not include schema keywords "
    "like type, properties, required, or additionalProperties unless the schema explicitly requires them as argument "
    "property names. If the schema defines a top-level value argument, provide the minimal valid value for it. Always "
    "include every required property. Respect minItems, minProperties, enum, const, minimum, and minLength "
    "constraints. Prefer empty arrays and empty objects only when those constraints allow them. Do not answer with "
    "plain text."
)
_SUITES = (
    *("AdditionalProperties", "AnyOf", "BasicTypes", "Defs", "Description", "EnforcerCases", "ID"),
    *("KeywordsValidation", "NestedDefsDepth", "NumberFormat", "RangeConstraints", "RefInProperties", "References"),
    *("Required", "SingleTypeInArray", "TypeLocation"),
)
_ROOT = "#/$defs/__case_schema"


def _save_kimi(saving: Download) -> None:
    for suite in _SUITES:
        saving.file(f"validator_cases/Test{suite}/valid.jsonl")


def _save_gpt_oss(saving: Download) -> None:
    """The tools are a literal in a TypeScript file, which is valid YAML."""
    import yaml

    saving.split("test", "cases.jsonl", 30)
    source = saving.file("tools.ts")
    literal = source.read_text(encoding="utf-8").partition("const TOOLS = ")[2].partition("\n];")[0] + "]"
    source.with_suffix(".json").write_text(json.dumps(yaml.safe_load(literal)), encoding="utf-8")
    source.unlink()


CARD = Card(
    folder="kimi_vendor_verifier",
    paper="Moonshot AI, github.com/MoonshotAI/Kimi-Vendor-Verifier",
    licence="MIT",
    source=Web.github("MoonshotAI/Kimi-Vendor-Verifier", "3dad65a760a8/testdata/walle_validator_cases"),
    save=_save_kimi,
    configs=("tool_schemas",),
    summary_rows=("tool_schemas",),
)
GPT_OSS_CARD = Card(
    folder="gpt_oss_compatibility",
    paper="OpenAI, github.com/openai/gpt-oss",
    licence="Apache-2.0",
    source=Web.github("openai/gpt-oss", "7b583341fe16/compatibility-test"),
    sizes={"test": 30},
    save=_save_gpt_oss,
    configs=("tool_schemas_gpt_oss",),
    summary_rows=(),
)


@LOAD_DATASET.register_module()
class ToolSchemasDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str, name: str) -> Rows:
        if name not in (CARD.folder, GPT_OSS_CARD.folder):
            raise ConfigError(f"`name` must be {CARD.folder} or {GPT_OSS_CARD.folder}.")
        return _kimi_rows(CARD.locate(path)) if name == CARD.folder else _gpt_oss_rows(GPT_OSS_CARD.locate(path))


def _gpt_oss_rows(folder: Path) -> Rows:
    tools = {tool["name"]: tool for tool in json_document(first_file(folder, "tools.json"), list[Row])}
    for case in json_lines(first_file(folder, "cases.jsonl"), "tool_name", "input"):
        function = {key: tools[case["tool_name"]][key] for key in ("name", "description", "parameters")}
        yield {"question": case["input"], "tools": [tool_spec(function)]}


def _kimi_rows(folder: Path) -> Rows:
    for file in sorted(folder.glob("validator_cases/*/valid.jsonl")):
        for number, line in enumerate(text_lines(file), 1):
            with suppress(json.JSONDecodeError):  # the verifier skips these too
                if _is_sent(schema := json.loads(line)):
                    tools = [tool_spec(_KIMI_TOOL | {"parameters": _wrapped(schema), "strict": True})]
                    case = f"{file.parent.name}:{number}"
                    yield {"case": case, "question": _KIMI_PROMPT, "tools": tools, "tool_choice": "required"}


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(inner)


def _refers_to(value: Any, target: str) -> bool:
    return any(isinstance(part, dict) and part.get("$ref") == target for part in _parts(value))


def _is_sent(schema: Any) -> bool:
    """The verifier leaves out what JSON cannot carry, odd keys, huge texts and recursion with no end."""
    if not isinstance(schema, dict) or any(isinstance(p, float) and not math.isfinite(p) for p in _parts(schema)):
        return False
    escapes = (r"\n", r"\t", r"\r", r"\b", r"\f")
    if any(
        not key or key != key.strip() or any(map(key.__contains__, escapes)) for key in schema.get("properties", ())
    ):
        return False
    if schema.get("type") == "string" and schema.get("minLength", 0) > 1000:
        return False
    return not any(_is_endless(own, f"#/$defs/{name}") for name, own in schema.get("$defs", {}).items())


def _is_endless(definition: dict[str, Any], itself: str) -> bool:
    required = [definition.get("properties", {}).get(name) for name in definition.get("required", ())]
    scalars = ("string", "number", "integer", "boolean", "null", "enum")
    return _refers_to(required, itself) and not any(part in scalars for part in _parts(definition))


def _rewritten(value: Any) -> Any:
    """Without defaults, and with references to the root following it into `$defs`."""
    if isinstance(value, list):
        return list(map(_rewritten, value))
    if not isinstance(value, dict):
        return value
    kept = {key: _rewritten(inner) for key, inner in value.items() if key != "default"}
    return kept | {"$ref": _ROOT} if kept.get("$ref") == "#" else kept


def _wrapped(given: dict[str, Any]) -> dict[str, Any]:
    """Any schema becomes the one required parameter, `value`."""
    schema = _rewritten(given)
    outer = {key: schema.pop(key) for key in ("$defs", "$id") if key in schema}
    if _refers_to(given, "#"):
        outer["$defs"], schema = outer.get("$defs", {}) | {_ROOT.rpartition("/")[2]: schema}, {"$ref": _ROOT}
    return {
        "type": "object",
        "required": ["value"],
        "additionalProperties": False,
        "properties": {"value": schema},
    } | outer


@ICL_INFERENCERS.register_module()
class ToolSchemasInferencer(GenInferencer):
    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        row = prompter.row(position)
        fields = {name: row[name] for name in ("tools", "tool_choice") if name in row}
        return structs.replace(super().question(prompter, model, position), parameters=fields)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        """Every schema here is valid, so a server that refuses one has failed the case."""
        try:
            return await super().answer(send, question, repeat)
        except Fault as fault:
            about_the_schema = any(word in fault.message.lower() for word in ("schema", "grammar"))
            if about_the_schema and fault.cause in (Cause.REFUSED, Cause.TRANSIENT):
                return Transcript([Reply(rejected="schema", error=fault.message)])
            raise


@ICL_EVALUATORS.register_module()
class ToolSchemasEvaluator(TranscriptEvaluator):
    """Passes when the first call of the row's tool has arguments that fit its schema."""

    def grade(self, transcript: Transcript, reference: Any, row: Row) -> Grade:
        calls, function = transcript.last.message.tool_calls, row["tools"][0]["function"]
        # Three schemas have an `$id` that JSON Schema forbids, and none needs its own.
        schema = {key: value for key, value in function["parameters"].items() if key != "$id"}
        call = next((call for call in calls if call.name == function["name"]), None)
        fault = call_error(call, [tool_spec(function | {"parameters": schema})]) if call else "did not call the tool"
        malformed = call is not None and arguments_of(call) is None
        return Grade(not fault, note=fault, answer=shown_calls(calls) or None, unparsed=malformed)
