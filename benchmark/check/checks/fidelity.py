"""`fidelity`: the server's next-token probabilities are those of its reference."""

from __future__ import annotations

from collections.abc import Sequence

from ...config.options.check import DEFAULT_MAX_KL
from ...core.decision import decide_on_loss
from ...core.messages import as_messages
from ...core.replies import Reply
from ...models.engine.faults import Fault
from .. import baseline
from ..divergence import LEAST_PROMPTS, MOST_UNSEEN, Divergence, divergence, has_logprobs, parted_unseen, shown
from ..finding import Example, Finding
from ..prompts import VARIED
from ..server import Server, generated
from ..store import Record

_CLEARLY = 2  # times the noise floor
_FAR, _MOST_FAR = 200, 2  # times the limit at one position, and on how many prompts that may be chance
_ABOUT_THE_LIMIT = (
    f"Honest 4-bit builds exceed the default limit of {DEFAULT_MAX_KL}, which was set with a small model on a CPU; "
    "--max-kl sets another. KL is a distance: it does not say how much accuracy is lost."
)
_FIX_WEIGHTS = "Compare the weights and their precision, the KV cache's type, the RoPE settings and the chat template."
_FIX_TEMPLATE = "Compare the chat templates, their default system prompts, and whether BOS is added twice."
_FIX_UNSEEN = "Look at those replies, and at the server's context size, stop tokens, tokenizer and log."
_FIX_LOGPROBS = "Let it return raw `top_logprobs`, and turn speculative decoding off."


async def check(server: Server, reference: Record | None, max_kl: float) -> Finding:
    found = await baseline.alone(server)
    if not reference:
        try:
            await baseline.complete(server)
        except Fault:  # which is for `load` to report
            return Finding("skipped", "There is no reference.")
        return Finding("skipped", "There is no reference. This run is saved as one, for --against.")
    expected, again = baseline.saved(reference, "alone"), baseline.saved(reference, "loaded", baseline.LOADED_PROMPTS)
    if not expected or not again:
        return Finding("cannot measure", "The saved reference lacks replies.", "Check the reference again.")
    thinks = server.thinks or any(reply.reasoning.strip() for reply in expected)
    measured, floor = divergence(expected, found, thinks), divergence(expected, again, thinks)
    counts = [
        (ours.usage.input_tokens, theirs.usage.input_tokens)
        for ours, theirs in zip(expected, found, strict=True)
        if ours.usage.input_tokens and theirs.usage.input_tokens
    ]
    unequal = [pair for pair in counts if pair[0] != pair[1]]
    without = [name for name, side in (("reference", expected), ("server", found)) if not has_logprobs(side)]
    if without:
        evidence = f"No usable log-probabilities come from the {' or the '.join(without)}."
        finding = Finding("cannot measure", evidence, _FIX_LOGPROBS)
    else:
        finding = _judge(measured, floor, max_kl)
    if finding.status == "pass" and len(unseen := parted_unseen(expected, found)) > MOST_UNSEEN:
        evidence = (
            f"{len(unseen)} of {len(found)} replies differ from the reference's in a way that KL cannot see: they were "
            "rejected, ended early, lost their text or came without log-probabilities. "
            f"KL elsewhere is {shown(measured)}."
        )
        probes = baseline.probes(server, "alone")
        examples = [Example.of(probes[n], reference=expected[n], server=found[n]) for n in unseen]
        finding = Finding("cannot measure", evidence, _FIX_UNSEEN, examples)
    if unequal:
        words = "Prompt token counts differ on {} of {} prompts, such as {} on the reference and {} here."
        evidence = words.format(len(unequal), len(counts), *unequal[0])
        finding = Finding("fail", f"{evidence} {finding.evidence}", _FIX_TEMPLATE)
    else:
        finding.evidence += " Prompt token counts are equal." if counts else " Prompt tokens are not counted."
    finding.figures = {
        "kl": None if without else measured.kl,
        "kl_ci95": None if without else measured.interval,
        "max_kl": max_kl,
        "top1_agreement": None if without else measured.agreement,
        "noise_floor": None if "reference" in without else floor.kl,
        "noise_floor_ci95": None if "reference" in without else floor.interval,
        "prompts": measured.prompts,
        "positions": measured.positions,
        "prompt_tokens_equal": not unequal if counts else None,
        "replies": _side_by_side(expected, found, measured),
    }
    return finding


def _judge(measured: Divergence, floor: Divergence, max_kl: float) -> Finding:
    if not measured.interval or not floor.interval:
        evidence = f"Fewer than {LEAST_PROMPTS} prompts gave positions to compare, beyond any stock opening."
        return Finding("cannot measure", evidence, "For a reasoning model, turn thinking off with --generation-kwargs.")
    evidence = (
        f"Mean KL is {shown(measured)} over {measured.positions:,} positions of {measured.prompts} prompts, against "
        f"a limit of {max_kl:g}. Top-1 agreement is {measured.agreement:.1%}. The reference's own noise floor is "
        f"{floor.kl:.2g}."
    )
    noise = _CLEARLY * floor.interval[1]
    if decide_on_loss(measured.interval, max(max_kl, noise)) == "fail":
        return Finding("fail", evidence, f"{_FIX_WEIGHTS} {_ABOUT_THE_LIMIT}")
    if noise > max_kl:
        fix = f"Use a quieter reference, or a --max-kl above {noise:.2g}."
        return Finding("cannot measure", f"{evidence} That floor is too near the limit.", fix)
    if decide_on_loss(measured.interval, max_kl) != "pass":
        return Finding("cannot measure", f"{evidence} The interval spans the limit.", _ABOUT_THE_LIMIT)
    # A reply is compared only until it parts, so one that goes badly wrong weighs least in the mean.
    if len(far := measured.prompts_above(_FAR * max_kl)) > _MOST_FAR:
        evidence += f" But on {len(far)} prompts it is over {_FAR * max_kl:g} at one position, which the mean hides."
        return Finding("cannot measure", evidence, f"The page shows where those replies part. {_FIX_WEIGHTS}")
    return Finding("pass", evidence)


def _side_by_side(expected: Sequence[Reply], found: Sequence[Reply], measured: Divergence) -> list[dict[str, object]]:
    """For each prompt: the tokens up to where the replies part, and what each server made of that place."""
    rows: list[dict[str, object]] = []
    for prompt, ours, theirs, places in zip(VARIED, expected, found, measured.places, strict=True):
        last = max(0, len(places) - 1)
        sides = {
            name: {
                "prompt_tokens": reply.usage.input_tokens,
                "rest": "".join(each.token for each in reply.logprobs[last + 1 :]) if places else generated(reply),
                "top": reply.logprobs[last].top[:5] if places else (),
            }
            for name, reply in (("reference", ours), ("server", theirs))
        }
        rows.append({"prompt": as_messages(prompt)[-1].text.rpartition("\n")[2], "places": places, **sides})
    return rows
