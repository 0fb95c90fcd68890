"""`--dry-run`: what would be sent."""

from __future__ import annotations

import json
import math
import re
from typing import Any

from ..config.describe import as_data
from ..core.redaction import redacted
from ..models.estimates import BYTES_PER_TOKEN, request_bytes
from ..models.protocols.service import ServiceModel
from ..summarizers.tables import as_text
from ..tasks.job import Job
from .command import CommandResult
from .plan import Plan

_BASE64 = re.compile(r'(?:(?<=;base64,)|(?<="data": "))[A-Za-z0-9+/=]{100,}')


def describe_plan(plan: Plan) -> CommandResult:
    grid = [["task", "model", "datasets", "requests"]]
    for number, task in enumerate(plan.tasks, 1):
        names = [job.abbr + (f"[{ids.start}:{ids.stop}]" if len(ids) < job.size else "") for job, ids in task.shards]
        grid.append([str(number), task.model.abbr, ", ".join(names), f"{task.size:,}"])
    total = sum(task.size for task in plan.tasks)
    tasks = "1 task" if len(plan.tasks) == 1 else f"{len(plan.tasks)} tasks"
    lines = [as_text(grid), "", f"{total:,} requests in {tasks}. Nothing was sent."]
    if plan.judges:
        lines.append(f"The judge gets up to {sum(job.total for job in plan.judges):,} answers.")
    lines += [_cost(plan.jobs_of(model)) for model in plan.models if model.policy.prices]
    for entry in (*plan.models, *plan.judge_models):
        if isinstance(entry.model, ServiceModel) and (gaps := " ".join(entry.model.missing_settings())):
            lines.append(f"{entry.abbr} cannot run yet. {gaps}")
    return with_first_request(lines, {"tasks": len(plan.tasks), "requests": total}, plan.jobs[0])


def with_first_request(lines: list[str], data: dict[str, Any], job: Job) -> CommandResult:
    request = job.model.model.preview(job.first_request())
    shown = json.dumps(redacted(as_data(request)), indent=2, ensure_ascii=False)
    shown = _BASE64.sub(lambda data: f"{data[0][:24]}… ({len(data[0]):,} characters of base64)", shown)
    if job.inferencer.fits_prompts:
        lines = [*lines, f"The prompts of {job.abbr} get their length only in a run, from the model's tokenizer."]
    text = "\n".join([*lines, "", f"The first request, to {job.model.model.address}:", shown])
    return CommandResult(text, data | {"first_request": request})


def _cost(jobs: list[Job]) -> str:
    prices = jobs[0].model.policy.prices or {}
    prompt_bytes = replies = 0
    most_output: float = 0
    for job in jobs:
        for id in job.ids:
            request = (question := job.render(id)[0]).request()
            fitted = job.inferencer.expected_tokens(question) * BYTES_PER_TOKEN if job.inferencer.fits_prompts else 0
            prompt_bytes += (fitted or request_bytes(request)) * job.repeats
            if not request.continuations:
                replies += job.repeats
                most_output += (request.max_out_len or math.inf) * job.repeats
    prompts, per_token = prompt_bytes / BYTES_PER_TOKEN * prices.get("input", 0) / 1e6, prices.get("output", 0) / 1e6
    text = f"{jobs[0].owner}: estimated cost {prompts:,.4f} for the prompts (at {BYTES_PER_TOKEN} bytes a token)"
    if replies:
        text += f", plus {replies * per_token * 1000:,.4f} for each 1,000 tokens of mean reply length"
    if 0 < most_output < math.inf:
        text += f"; {prompts + most_output * per_token:,.4f} in all if every reply reaches the output limit"
    return text + "."
