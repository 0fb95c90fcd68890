"""What a reader must know before quoting a load's figures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..compute.serving import Figures
from ..store import Load, Requests
from .report import LoadReport

ASK_FOR_A_STREAM = "Use a streaming model config, or add --cfg-options models.stream=True."
_BUSY_CORE, _LATE_LOOP_MS, _LATE_SENDS_MS = 0.9, 5, 10
_NOTICEABLE_SHARE = 0.02  # of the wait for the first token
_LANE_WAIT_SECONDS = 0.005
_REPLIES_A_STAGE = 5


def client_limit(load: Load, figures: Figures) -> str | None:
    cpu, delay = load.client_cpu or 0, (load.client_delay or 0) * 1000
    lag = (figures.distributions["ClientLag"].stat("Average") or 0) * 1000
    first = figures.distributions["TTFT"].stat("Average") or figures.distributions["E2EL"].stat("Average") or 0
    noticeable = _NOTICEABLE_SHARE * first * 1000
    late_sends = load.scheduled and lag >= max(_LATE_SENDS_MS, noticeable)
    if cpu < _BUSY_CORE and delay < max(_LATE_LOOP_MS, noticeable) and not late_sends:
        return None
    return (
        f"The client was the limit: its busiest worker used {cpu:.0%} of a core, saw events {delay:.1f} ms late and "
        f"sent {lag:.1f} ms late, on average. The server may be faster than shown. "
        f"Raise --load-workers (it was {load.workers}), or use a machine with idle cores."
    )


def notes(load: Load, report: LoadReport, requests: Requests) -> list[str]:
    return [*_failures(report, requests), *_unmeasured(load, report, requests), *_shape(load, report, requests)]


def _failures(report: LoadReport, requests: Requests) -> Iterator[str]:
    if doubt := report.slo_doubt:
        yield f"The SLO is not shown to be met: {doubt}"
    if report.stopped:
        yield f"The load ended early, and the figures cover what had finished. {report.stopped}"
    for cause, count in report.failures.items():
        words = " ".join((requests.error_info[requests.cause == cause][-1] or "").split())[:200]
        example = f" The last: {words}" if words else ""
        yield f"{count:,} of {report.samples:,} requests failed ({cause}), and were not retried.{example}"


def _unmeasured(load: Load, report: LoadReport, requests: Requests) -> Iterator[str]:
    done = requests.where(requests.success)
    if not len(done):
        return
    if not done.chunks.any():
        yield f"TTFT, TPOT and ITL were not measured: no reply was streamed. {ASK_FOR_A_STREAM}"
    if uncounted := int(np.isnan(done.output_tokens).sum()):
        yield f"{uncounted:,} replies had no usage, so token totals were not measured. Give a tokenizer with --path."
    elif np.isnan(done.input_tokens).any():
        yield "The server did not count input tokens, so their totals were not measured. Give a tokenizer with --path."
    if load.counted_locally:
        yield "Where the server sent no usage, token counts are the tokenizer's, and leave out the chat template."
    if np.isnan(done.hidden_tokens).any():
        yield "TPOT leaves out the replies whose reasoning was hidden and not counted."
    elif hidden := int(done.hidden_tokens.sum()):
        yield f"{hidden:,} output tokens were hidden reasoning. Their time is in TTFT, and TPOT leaves them out."
    shown = done.output_tokens - done.hidden_tokens
    streamed = (done.chunks > 0) & ~np.isnan(shown)
    if streamed.any() and (each := shown[streamed].sum() / done.chunks[streamed].sum()) >= 1.5:
        yield f"A chunk held {each:.1f} tokens on average. ITL is the gap between chunks, and TPOT the time per token."


def _shape(load: Load, report: LoadReport, requests: Requests) -> Iterator[str]:
    """Where the load was not the one that was meant."""
    openings = requests.turn_id == 0
    if load.scheduled and (waited := int((requests.ready - requests.start > _LANE_WAIT_SECONDS).sum())):
        yield (
            f"{waited:,} requests were due while all {load.concurrency:,} lanes were busy. Their wait counts in TTFT "
            "and E2EL. Either the server is slower than the rate, or --batch-size is too low for it."
        )
    if not load.scheduled and (sent := int(openings.sum())) < load.concurrency and not load.stopped:
        yield f"A concurrency of {load.concurrency:,} was never reached, with {sent:,} prompts sent. Send more."
    latency = report.metrics["E2EL"]["Average"] or 0
    if report.stage != "total" and report.common["Benchmark Duration"] < _REPLIES_A_STAGE * latency:
        yield f"The {report.stage} stage is shorter than {_REPLIES_A_STAGE} replies, so it is a rough guide. Send more."
    if load.repeats_earlier or (openings.sum() > load.prompts and not load.renews_prompts):
        yield "Prompts were sent more than once, so a prefix cache may have served them. Synthetic ones are fresh."
    limited = requests.reached_limit[requests.success & ~np.isnan(requests.reached_limit)]
    if load.own_limits and len(limited) and limited.mean() < 0.9:
        yield (
            f"{1 - limited.mean():.0%} of the replies ended before their output length. For exact lengths, "
            """add --generation-kwargs '{"ignore_eos": true}' if the server takes it."""
        )
    for score in report.accuracy:
        over = "" if score.answered == score.samples else f", over the {score.answered:,} of {score.samples:,} answered"
        yield f"Under this load, {score.metric} on {score.dataset} was {score.value:.2f}{over}."


def capacity(steps: Sequence[tuple[Load, LoadReport]]) -> tuple[float | None, str]:
    """The highest step of a sweep that meets the SLO with every lower one, and a sentence on it."""
    missed = next((place for place, (_, report) in enumerate(steps) if report.slo_met is False), len(steps))
    first = steps[0][0]
    what = f"{first.model} on {first.dataset}"
    if not missed:
        return None, f"{what} misses the SLO at the lowest {first.swept} tried, {first.level:g}."
    shown = [place for place in range(missed) if steps[place][1].slo_met]
    if not shown:
        return None, f"{what} is not shown to meet the SLO: {steps[missed - 1][1].slo_doubt}"
    load = steps[shown[-1]][0]
    text = f"{what} meets the SLO up to a {load.swept} of {load.level:g}"
    if shown[-1] < missed - 1:
        return load.level, f"{text}. At {steps[missed - 1][0].level:g}, {steps[missed - 1][1].slo_doubt}"
    if missed == len(steps):
        return load.level, f"{text}, the highest tried" + (f": {load.ceiling}." if load.ceiling else ".")
    doubt = " The client was the limit there, so the server may take more." if steps[missed][1].client_limited else ""
    return load.level, f"{text}, and misses it at {steps[missed][0].level:g}.{doubt}"
