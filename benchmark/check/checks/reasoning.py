"""`reasoning`: thoughts are apart from the answer, and an answer follows."""

from __future__ import annotations

from ..finding import Example, Finding
from ..prompts import PUZZLES
from ..server import WHOLE_THOUGHT, Server, thought_was_in_text
from ..store import Probe
from .stopping import short_probes

_FIX = (
    "Start the server with this model's reasoning parser (vLLM and SGLang: --reasoning-parser; llama-server: "
    "--reasoning-format), and check that it suits the chat template."
)


async def check(server: Server) -> Finding:
    if not server.chat:
        return Finding("skipped", "A plain completion has no field for reasoning.")
    probes = short_probes(server)
    if server.thinks:
        probes += [Probe(f"solved/{n}", puzzle, WHOLE_THOUGHT, server.plain) for n, puzzle in enumerate(PUZZLES)]
    asked = zip(probes, await server.ask_all(probes), strict=True)
    thoughts = [(probe, reply) for probe, reply in asked if reply.reasoning.strip() or thought_was_in_text(reply)]
    if not thoughts:
        return Finding("skipped", "The model shows no reasoning.")
    finished = [(probe, reply) for probe, reply in thoughts if reply.finish_reason != "length"]
    mixed = [Example.of(probe, reply=reply) for probe, reply in finished if thought_was_in_text(reply)]
    if mixed:
        evidence = f"{len(mixed)} of {len(finished)} finished replies have their thought in `content`, with its tags."
        return Finding("fail", evidence, _FIX, mixed)
    silent = [Example.of(probe, reply=reply) for probe, reply in finished if not reply.text.strip()]
    if len(silent) > 1 and 2 * len(silent) >= len(finished):  # a weak model does that now and then
        evidence = f"{len(silent)} of {len(finished)} finished replies are all reasoning, and no answer follows."
        return Finding("fail", evidence, _FIX, silent)
    answered = sum(bool(reply.text.strip()) and not thought_was_in_text(reply) for _, reply in thoughts)
    if not answered:
        examples = [Example.of(probe, reply=reply) for probe, reply in thoughts[:2]]
        return Finding("cannot measure", f"No thought reached an answer in {WHOLE_THOUGHT:,} tokens.", _FIX, examples)
    return Finding("pass", f"{answered} of {len(thoughts)} thoughts came apart from an answer that followed them.")
