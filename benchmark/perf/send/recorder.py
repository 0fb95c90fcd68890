"""Takes the workers' batches: saves each request, keeps the answers that can be scored, and counts progress."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Sequence
from time import perf_counter

from msgspec import structs

from ...core.messages import as_messages, stored_prompt
from ...core.redaction import log
from ...core.replies import Reply, Transcript, Usage
from ...models.engine.client import Activity
from ...models.estimates import BYTES_PER_TOKEN
from ...models.tokenizer import Tokenizer
from ...tasks.job import Job
from ..store import Detail, Load, LoadWriter
from .shard import Batch, Record

_SUMMARY_FACTOR = 4  # whole reasoning never has so many tokens for its length


class Recorder:
    def __init__(
        self,
        load: Load,
        writer: LoadWriter,
        jobs: Sequence[Job],
        tokenizer: Tokenizer | None,
        activity: Activity,
        seconds: float | None,
    ) -> None:
        """`seconds` is given for a load that lasts a set time, and so has no count to show progress against."""
        self._load, self._writer, self._jobs = load, writer, jobs
        self._tokenizer, self._activity, self._seconds = tokenizer, activity, seconds
        self.stopped: str | None = None

    async def take(self, batches: list[Batch]) -> None:
        records = [record for batch in batches for record in batch.records]
        if self._tokenizer and (uncounted := list(filter(_lacks_usage, records))):
            await asyncio.to_thread(_count_tokens, self._tokenizer, uncounted)
            self._load.counted_locally = True
        if records:
            self._writer.append((self._detail(record), record.points) for record in records)
        for record in records:
            self._count(record)
            if record.answer:
                self._keep_answer(record, *record.answer)
        self._show_progress(sum(batch.in_flight for batch in batches))
        if batches:
            self._load.client_cpu = max(batch.cpu for batch in batches)
            self._load.client_delay = max(batch.delay for batch in batches)
        self.stopped = next((batch.stopped for batch in batches if batch.stopped), self.stopped)

    def _show_progress(self, in_flight: int) -> None:
        activity, now = self._activity, perf_counter()
        activity.started, activity.in_flight = activity.started or now, in_flight
        if self._seconds:
            passed = (now - activity.started) / self._seconds if in_flight else 1
            activity.total = max(activity.done + in_flight, round(activity.done / max(passed, 1e-3)))

    def _detail(self, record: Record) -> Detail:
        reply, points = record.reply or Reply(), memoryview(record.points).cast("d")
        limit, written = record.max_out_len, reply.usage.output_tokens
        return Detail(
            id=record.id,
            turn_id=record.turn,
            success=not record.cause,
            cause=record.cause,
            error_info=record.error,
            input_tokens=reply.usage.input_tokens,
            output_tokens=written,
            cached_tokens=reply.usage.cached_tokens,
            hidden_tokens=_hidden_tokens(reply),
            start=record.start,
            ready=record.ready,
            sent=record.sent,
            first=points[1] if len(points) > 2 else None,
            end=points[-1],
            chunks=len(points) - 2,
            reached_limit=written >= limit if limit and written is not None else None,
            data_abbr=self._jobs[record.job].abbr,
            input=stored_prompt(record.prompt),
            uuid=os.urandom(16).hex(),
            prediction=reply.prediction,
            db_name=self._load.db_name,
            time_points={},
            extra_details_data=({"reasoning": reply.reasoning} if reply.reasoning else {}) | (reply.notes or {}),
        )

    def _count(self, record: Record) -> None:
        activity = self._activity
        activity.done += record.last
        if record.cause:
            activity.errors, activity.last_error = activity.errors + 1, record.error or record.cause
            log.debug("%s: %s", self._load.model, activity.last_error)
        elif record.reply:
            activity.output_tokens += record.reply.usage.output_tokens or 0

    def _keep_answer(self, record: Record, transcript: Transcript, seconds: float) -> None:
        """As an accuracy run would store it."""
        job = self._jobs[record.job]
        if not job.answers.line(record.id, record.repeat):
            job.store(*job.render(record.id), record.repeat, transcript, seconds)


def _hidden_tokens(reply: Reply) -> int | None:
    """Some services send no reasoning, and some only a summary of it."""
    if (reply.notes or {}).get("uncounted_reasoning"):
        return None
    thought = reply.usage.reasoning_tokens or 0
    shown = len(reply.reasoning.encode(errors="replace")) // BYTES_PER_TOKEN
    return thought - shown if thought > _SUMMARY_FACTOR * shown else 0


def _lacks_usage(record: Record) -> bool:
    reply = record.reply
    return bool(reply and not record.cause and (reply.usage.input_tokens is None or reply.usage.output_tokens is None))


def _count_tokens(tokenizer: Tokenizer, records: list[Record]) -> None:
    for record in records:
        reply = record.reply or Reply()
        texts = [message.text for message in as_messages(record.prompt)]
        written, *read = tokenizer.count([reply.reasoning + reply.text, *texts])
        counted = {"input_tokens": sum(read), "output_tokens": written}
        given = {name: count for name, count in structs.asdict(reply.usage).items() if count is not None}
        record.reply = structs.replace(reply, usage=Usage(**counted | given))
