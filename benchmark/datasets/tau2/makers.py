"""The benchmark's domains. Their tools and rewards are those of the makers' package, run on our copy of the data."""

from __future__ import annotations

import ast
import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from ...core.errors import ConfigError, suggestion
from ...core.grades import Row
from ...core.messages import Message, Role
from ...core.tools import arguments_of
from ...grading.arithmetic import calculated
from ..utils.files import first_file, json_document, text_lines
from .domain import Tau2Domain, Tau2World

COMMIT, RELEASE = "a2c024725189473d2d7cea3a5cfdbcc67478e41f", "1.0.1"
DOMAIN_FILES = {
    "airline": ("db.json", "policy.md"),
    "retail": ("db.json", "policy.md"),
    "telecom": ("db.toml", "user_db.toml", "main_policy.md", "tech_support_manual.md"),
}
GUIDELINES = ("user_simulator/simulation_guidelines.md", "user_simulator/simulation_guidelines_tools.md")
_CLASSES = {"airline": ("FlightDB", "AirlineTools"), "retail": ("RetailDB", "RetailTools")}


def _import_package() -> None:
    if not any(each.version == RELEASE for each in metadata.distributions(name="tau2")):
        python = "" if (3, 12) <= sys.version_info < (3, 14) else "With Python 3.12 or 3.13, "
        raise ConfigError(
            f"It needs the makers' package, tau2 {RELEASE}, which is not the `tau2` on PyPI. {python or 'So '}run: "
            f"pip install git+https://github.com/sierra-research/tau2-bench@{COMMIT}"
        )
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # or importing it would go to the network
    from loguru import logger

    logger.disable("tau2")
    importlib.import_module("tau2")


class MakersDomain(Tau2Domain):
    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder)
        _import_package()
        self.name = name
        self._files = {file: self._text(f"domains/{name}/{file}") for file in DOMAIN_FILES[name]}
        self.policy = self._files.get("policy.md") or (
            f"<main_policy>\n{self._files['main_policy.md']}\n</main_policy>\n"
            f"<tech_support_policy>\n{self._files['tech_support_manual.md']}\n</tech_support_policy>"
        )
        self._example = self._environment()
        self.tools = [tool.openai_schema for tool in self._example.get_tools()]
        self.guidelines = self._text(GUIDELINES[bool(self._example.user_tools)]).replace("<PERSONA_GUIDELINES>", "")

    def _file(self, name: str) -> Path:
        return first_file(self.folder, name, f"{name}.gz")

    def _text(self, name: str) -> str:
        return "".join(text_lines(self._file(name)))

    def _environment(self, solo_mode: bool = False) -> Any:
        """With fresh databases. The makers' evaluator gives `solo_mode`."""
        module = importlib.import_module(f"tau2.domains.{self.name}.environment")
        if self.name != "telecom":
            database, tools = (vars(module)[name] for name in _CLASSES[self.name])
            return module.Environment(
                self.name, self.policy, tools(database.model_validate_json(self._files["db.json"]))
            )
        theirs, own = (msgspec.toml.decode(self._files[name]) for name in ("db.toml", "user_db.toml"))
        tools = module.TelecomTools(module.TelecomDB.model_validate(theirs))
        phone = module.TelecomUserTools(module.TelecomUserDB.model_validate(own))
        return module.TelecomEnvironment(self.name, self.policy, tools, phone)

    def tasks(self, split: str) -> Iterator[Row]:
        tasks = json_document(self._file(f"domains/{self.name}/tasks.json"), list[Row])
        if (listed := self.folder / f"domains/{self.name}/split_tasks.json").is_file():
            splits = json_document(listed, dict[str, set[str]])
            if split not in splits:
                raise ConfigError(f"It has no split `{split}`.{suggestion(split, splits)}")
            tasks = [task for task in tasks if task["id"] in splits[split]]
        for given in tasks:
            task = _task({"task": given})
            criteria = task.evaluation_criteria
            judged = criteria and "NL_ASSERTION" in criteria.reward_basis
            user_tools = self._example.get_user_tools(include=task.user_tools) if self._example.user_tools else []
            yield {
                "id": task.id,
                "instructions": str(task.user_scenario),
                "user_tools": [tool.openai_schema for tool in user_tools],
                "assertions": (criteria.nl_assertions or []) if judged else [],
                "task": given,
            }

    def start(self, task: Row) -> Tau2World:
        environment = self._environment()
        if initial := _task(task).initial_state:
            environment.set_state(initial.initialization_data, initial.initialization_actions, [])
        environment.sync_tools()
        return _World(environment)

    def checks(self, task: Row, messages: Sequence[Message]) -> dict[str, bool]:
        from tau2.evaluator.evaluator_action import ActionEvaluator
        from tau2.evaluator.evaluator_communicate import CommunicateEvaluator
        from tau2.evaluator.evaluator_env import EnvironmentEvaluator

        theirs = _task(task)
        basis = theirs.evaluation_criteria.reward_basis if theirs.evaluation_criteria else []
        given = {"task": theirs, "full_trajectory": list(_trajectory(messages))}
        rewards: dict[str, float] = {}
        if "DB" in basis or "ENV_ASSERTION" in basis:
            found = EnvironmentEvaluator.calculate_reward(self._environment, **given, strict_replay=False)
            rewards |= {part.value: reward for part, reward in (found.reward_breakdown or {}).items()}
        for part, evaluator in (("ACTION", ActionEvaluator), ("COMMUNICATE", CommunicateEvaluator)):
            if part in basis:
                rewards[part] = evaluator.calculate_reward(**given).reward
        return {part: reward == 1 for part, reward in rewards.items()}


class _World(Tau2World):
    def __init__(self, environment: Any) -> None:
        self._environment = environment

    def call(self, name: str, arguments: dict[str, Any], by: Role) -> str:
        if name == "calculate":  # it allows only arithmetic, but of any size; this raises OverflowError first
            with suppress(SyntaxError, ValueError, TypeError, ZeroDivisionError):
                calculated(ast.parse(str(arguments.get("expression")).strip(), mode="eval").body)
        result = self._environment.make_tool_call(name, requestor=by, **arguments)
        self._environment.sync_tools()
        return str(self._environment.to_json_str(result))


def _task(row: Row) -> Any:
    from tau2.data_model.tasks import Task

    return Task.model_validate(row["task"])


def _trajectory(messages: Sequence[Message]) -> Iterator[Any]:
    """In the makers' types. A malformed call did nothing, and is left out."""
    from tau2.data_model import message as theirs

    for place, message in enumerate(messages):
        if message.role == "tool":
            continue
        by, following = message.role, messages[place + 1 : place + 1 + len(message.tool_calls)]
        calls, results = [], []
        for call, result in zip(message.tool_calls, following, strict=True):
            if (arguments := arguments_of(call)) is not None:
                calls.append(theirs.ToolCall(id=call.id, name=call.name, arguments=arguments, requestor=by))
                results.append(theirs.ToolMessage(id=call.id, role="tool", content=result.text, requestor=by))
        kind = theirs.UserMessage if by == "user" else theirs.AssistantMessage
        yield kind(role=by, content=message.text or None, tool_calls=calls or None)
        yield from results
