"""Questions whose answer is a JSON value."""

from __future__ import annotations

import json
from collections.abc import Hashable
from typing import Any

from ....core.grades import Grade, Row
from ....core.registry import ICL_EVALUATORS
from ....grading.json_values import extract_json, same_value, schema_violation
from ....openicl.icl_evaluator import SampleEvaluator
from ..cells import RowError, json_schema, shown, structured
from .base import DataType, Parsed, Settings
from .text import squad_texts

MOST_FIELDS = 50  # that get a metric of their own


def _schema_of_request(row: Row) -> Any:
    wanted = row.get("response_format") or {}
    inner = wanted.get("json_schema")
    return inner.get("schema") if isinstance(inner, dict) else wanted.get("schema")


def _value(answer: Any) -> Any:
    return structured(extract_json(answer) or answer) if isinstance(answer, str) else answer


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


class Json(DataType):
    """Rows gain their `schema`. The reference is JSON text, and empty where only validity is graded."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._fields: dict[str, None] = {}
        self._shows_schema = self._padded = False

    @classmethod
    def fits(cls, first: Parsed, settings: Settings) -> bool:
        answer = first.answer
        if isinstance(answer, str) and answer.lstrip().startswith(("{", "[", "```")):
            answer = structured(answer.strip().removeprefix("```json").strip("`"))
        objects = answer if isinstance(answer, list) else [answer]
        if objects and all(isinstance(each, dict) for each in objects):
            return squad_texts(answer) is None
        return any(
            isinstance(each, dict) for each in (settings.schema, first.row.get("schema"), _schema_of_request(first.row))
        )

    def reference(self, parsed: Parsed) -> str | None:
        row = parsed.row
        requested = json_schema(_schema_of_request(row))
        schema = row["schema"] = json_schema(row.get("schema")) or requested or self.settings.schema
        self._shows_schema |= schema != requested
        if parsed.answer is None or (isinstance(parsed.answer, str) and not parsed.answer.strip()):
            return "" if schema else None
        if not isinstance(value := _value(parsed.answer), (dict, list)):
            fix = "Correct it, or use --custom-dataset-data-type qa."
            raise RowError(f"the answer {shown(parsed.answer)} is not a JSON object or list. {fix}")
        self._padded |= self.settings.padded and not isinstance(parsed.answer, str)
        text = json.dumps(value, ensure_ascii=False, default=str)
        if schema and (violation := schema_violation(json.loads(text), schema)):
            raise RowError(f"the answer does not fit its own schema: {violation}. Correct one of them.")
        if isinstance(value, dict) and len(self._fields) <= MOST_FIELDS:
            self._fields |= dict.fromkeys(map(str, value))
        return text

    def prompt(self) -> dict[str, Any]:
        return {"template": self.template, "shows_schema": self._shows_schema}

    def grading(self) -> dict[str, Any]:
        evaluator = {"type": "JsonEvaluator", "each_field": len(self._fields) <= MOST_FIELDS}
        return {"evaluator": evaluator | {"null_is_absent": self._padded}}


@ICL_EVALUATORS.register_module()
class JsonEvaluator(SampleEvaluator):
    """The reply's JSON equals the reference, and fits the row's `schema`. Either may be absent.

    `fields` is the share of the reference's fields that are right. With `each_field`, each has a metric too.
    """

    needs_reference = False
    reads_replies = True

    def __init__(self, each_field: bool = True, null_is_absent: bool = False) -> None:
        self.each_field, self.null_is_absent = each_field, null_is_absent

    def find_answer(self, text: Any, row: Row) -> str:
        return extract_json(str(text))

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        if not (text := extract_json(str(answer))):
            return self.grade_missing(reference, row)
        return self._graded(json.loads(text), _value(reference), row.get("schema"))

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        return self._graded(None, _value(reference), row.get("schema"))

    def _graded(self, given: Any, expected: Any, schema: dict[str, Any] | None) -> Grade:
        note = schema_violation(given, schema) if schema and given is not None else None
        valid = given is not None and not note
        if self.null_is_absent:
            given, expected = _without_nulls(given), _without_nulls(expected)
        right = valid and (expected in (None, "") or same_value(given, expected))
        scores = {"accuracy": 100.0 * right}
        if schema:
            scores["schema_valid"] = 100.0 * valid
        if isinstance(expected, dict) and expected:
            found = given if isinstance(given, dict) else {}
            fields = {name: name in found and same_value(found[name], value) for name, value in expected.items()}
            scores["fields"] = 100 * sum(fields.values()) / len(fields)
            if self.each_field:
                scores |= {f"field:{name}": 100.0 * same for name, same in fields.items()}
            differing = [name for name in found | expected if not fields.get(name)]
            if found and differing and not note:
                note = f"These fields differ: {', '.join(differing)}"[:200]
        return Grade(right, scores, note=note)

    def vote_key(self, answer: Any) -> Hashable:
        value = _value(str(answer))
        return json.dumps(value, sort_keys=True, default=str)
