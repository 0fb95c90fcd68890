"""`stopping`: short replies end by themselves, with no template markers."""

from __future__ import annotations

from ...core.replies import Reply
from ..divergence import name_of
from ..finding import Example, Finding
from ..markers import is_end_of_turn, marker_in
from ..prompts import ONE_WORD
from ..server import LONG_REPLY, SHORT_REPLY, Server, generated
from ..store import Probe

_FIX = "Check the model's end-of-turn token ids and its chat template, and that the server does not ignore EOS."
_FIX_LOST_TEXT = "Check the server's tokenizer, and its parsers of reasoning and of tool calls."


def short_probes(server: Server) -> list[Probe]:
    """`reasoning` reads the same replies."""
    parameters = server.plain if server.thinks else server.plain | server.logprobs  # a thought's would be bulky
    return [Probe(f"short/{n}", prompt, server.room_for(SHORT_REPLY), parameters) for n, prompt in enumerate(ONE_WORD)]


async def check(server: Server) -> Finding:
    if not server.chat:
        return Finding("skipped", "A plain completion has no turn to end.")
    probes = short_probes(server)
    asked = list(zip(probes, await server.ask_all(probes), strict=True))
    if marked := [(probe, reply) for probe, reply in asked if marker_in(reply.text)]:
        evidence = f"{len(marked)} of {len(asked)} replies hold a template marker: {marker_in(marked[0][1].text)}."
        return _failure(evidence, marked)
    cut = [(probe, reply) for probe, reply in asked if reply.finish_reason == "length"]
    if len(overrun := [(probe, reply) for probe, reply in cut if _passed_its_end(reply)]) > 1:
        evidence = f"The end of turn is ignored: {len(overrun)} of {len(asked)} replies went on where it was likeliest."
        return _failure(evidence, overrun)
    ended = [(probe, reply) for probe, reply in asked if reply.finish_reason != "length" and not reply.rejected]
    blank = [(probe, reply) for probe, reply in ended if not generated(reply).strip()]
    if 2 * len(blank) > len(asked):
        return _blank(blank, len(asked))
    evidence = f"{len(ended)} of {len(asked)} replies to one-word questions ended by themselves"
    if 2 * len(ended) >= len(asked):
        return Finding("pass", f"{evidence}, with no template markers.")
    if len(cut) == len(asked) and all(reply.text for _, reply in cut):
        longest = (await server.first_replies())[-1]
        if server.thinks or longest.finish_reason == "length":
            limit = max(LONG_REPLY, probes[0].max_out_len)
            return _failure(f"The end of turn seems to be ignored: {evidence}, even given {limit} tokens.", cut)
    examples = [Example.of(probe, reply=reply) for probe, reply in cut]
    return Finding("cannot measure", f"Only {evidence}. The model may just be wordy.", _FIX, examples)


def _passed_its_end(reply: Reply) -> bool:
    """Parts of characters have no text either, so only a reply in ASCII can show it. A thought has its own end."""
    likeliest = (entry.likeliest[0] for entry in reply.logprobs[1:-1] if entry.top)
    return reply.text.isascii() and not reply.reasoning and any(map(is_end_of_turn, likeliest))


def _blank(blank: list[tuple[Probe, Reply]], asked: int) -> Finding:
    """A weak model may end at once too, but then it has written no words."""
    evidence = f"{len(blank)} of {asked} replies to one-word questions are empty"
    examples = [Example.of(probe, reply=reply) for probe, reply in blank]
    if any(name_of(entry.token).strip().isalnum() for _, reply in blank for entry in reply.logprobs):
        return Finding("fail", f"{evidence}, though the model wrote words.", _FIX_LOST_TEXT, examples)
    return Finding("cannot measure", f"{evidence}. A weak model does that too.", _FIX, examples)


def _failure(evidence: str, asked: list[tuple[Probe, Reply]]) -> Finding:
    return Finding("fail", evidence, _FIX, [Example.of(probe, reply=reply) for probe, reply in asked])
