"""Asks BFCL's rows: with the service's own tool calls, or with the functions in the prompt."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, structs

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.messages import Json, Message, from_openai
from ...core.registry import ICL_INFERENCERS
from ...core.replies import Question, Send, Transcript
from ...core.tools import ToolSpec, result_of
from ...models.base import Model, require_tools
from ...openicl.icl_inferencer import GenInferencer
from ...openicl.icl_inferencer.episode import Episode
from ...openicl.icl_raw_prompt_template import message_turn
from ...openicl.prompter import Prompter
from .calls import calls_in
from .functions import MORE_FUNCTIONS, Function, as_tool, described, language_of, system_prompt
from .services import SETUP_COLUMNS, Services, require_release

MOST_STEPS = 21  # with calls, in one turn


class Turn(Struct, frozen=True):
    messages: list[Message]
    tools: list[ToolSpec]  # those that the model gains at this turn


class BFCLQuestion(Question, frozen=True, kw_only=True):
    in_text: bool  # whether calls are written in the reply's text
    later_turns: tuple[Turn, ...] = ()
    setup: Row | None = None  # of a multi-turn row's services

    def details(self) -> Json:
        return {"later_turns": self.later_turns, "setup": self.setup}


@ICL_INFERENCERS.register_module()
class BFCLInferencer(GenInferencer):
    """A transcript's `state` says where the calls are, and for a multi-turn row how many replies each turn had."""

    def __init__(self, prompting: bool = False, **keys: Any) -> None:
        super().__init__(**keys)
        self.prompting = prompting

    def prompts(self, model: Model) -> bool:
        return self.prompting

    def check(self, model: Model) -> None:
        if not self.prompts(model):
            require_tools(model)

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        row, in_text = prompter.row(position), self.prompts(model)
        withheld = {name for names in row.get("missed_function", {}).values() for name in names}
        language = language_of(row["category"])
        functions = [described(each, language) for each in row["function"] if each["name"] not in withheld]
        first, *later = row["question"]
        if in_text:
            first = _after_system_prompt(first, system_prompt(functions, row["version"]))
        dialogue = [message_turn(message, "example") for message in first]
        prompt = model.formatter.format(prompter.with_system_prompt(dialogue))
        parameters = {"tools": list(map(as_tool, functions))} if functions and not in_text else None
        question = BFCLQuestion(position, prompt, None, self.stop, parameters, in_text=in_text)
        if "involved_classes" not in row:
            return question
        if not model.chat:
            raise ConfigError("Multi-turn rows need a chat model, such as vllm_api_general_chat.")
        require_release(row["version"])
        turns = [_turn(row, number, messages, in_text) for number, messages in enumerate(later, 1)]
        return structs.replace(question, later_turns=tuple(turns), setup={name: row[name] for name in SETUP_COLUMNS})

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, BFCLQuestion)
        state: dict[str, Any] = {"calls_in_text": question.in_text}
        if question.setup is None:
            return structs.replace(await super().answer(send, question, repeat), state=state)
        episode, services = Episode(send, question, repeat), Services(question.setup)
        counts: list[int] = []
        state["replies_per_turn"] = counts
        for turn in (Turn([], []), *question.later_turns):
            episode.add(*turn.messages)
            episode.offer(turn.tools)
            finished = await _play_turn(episode, services, question.in_text)
            counts.append(len(episode.replies) - sum(counts))
            if episode.replies[-1].rejected:
                break
            if not finished:
                return episode.transcript(state, ended_by="max_steps")
        return episode.transcript(state)


@ICL_INFERENCERS.register_module()
class BFCLV3FunctionCallInferencer(BFCLInferencer):
    """As in AISBench, the model's config chooses the way, by `returns_tool_calls`."""

    def prompts(self, model: Model) -> bool:
        return not model.returns_tool_calls


async def _play_turn(episode: Episode, services: Services, in_text: bool) -> bool:
    """Runs the model's calls until it makes none. False if it never stops."""
    for _ in range(MOST_STEPS):
        message = (await episode.ask()).message
        if not (calls := calls_in(message, in_text)):
            # Services refuse a history in which a call has no result.
            episode.add(*(result_of(call, "Error: malformed arguments", True) for call in message.tool_calls))
            return True
        names = list(map(str, calls))  # first, since a service may change an argument that it keeps
        outputs = list(map(services.run, calls))
        if in_text:
            results = [
                {"role": "tool", "name": name, "content": text} for name, text in zip(names, outputs, strict=True)
            ]
            episode.add(Message("user", repr(results)))
        else:
            episode.add(*map(result_of, message.tool_calls, outputs))
    return False


def _after_system_prompt(messages: list[Row], prompt: str) -> list[Row]:
    if messages[0]["role"] == "system":
        prompt, messages = f"{prompt}\n\n{messages[0]['content']}", messages[1:]
    return [{"role": "system", "content": prompt}, *messages]


def _turn(row: Row, number: int, messages: list[Row], in_text: bool) -> Turn:
    if not (names := row.get("missed_function", {}).get(str(number))):
        return Turn(list(map(from_openai, messages)), [])
    by_name: dict[str, Function] = {function["name"]: function for function in row["function"]}
    added = [by_name[name] for name in names if name in by_name]
    if in_text:
        return Turn([Message("user", f"{added}\n{MORE_FUNCTIONS}")], [])
    if row["version"] == 3:
        added = [described(function, "Python") for function in added]
    return Turn([Message("user", MORE_FUNCTIONS)], list(map(as_tool, added)))
