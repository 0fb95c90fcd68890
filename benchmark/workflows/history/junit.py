"""`--junit`: a command's outcome as JUnit XML. It has a failure or an error exactly when the exit status is not 0."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec

from ...core.decision import Decision
from ...core.errors import BenchError, ConfigError, RunError
from ...core.redaction import redact
from ...store.folder import write_text
from ...store.manifest import Manifest
from ...store.summaries import StoredSummary
from ..command import CommandResult
from .scores import LEADING_LOAD_FIGURES, accuracy_scores

Status = Decision | Literal["error", "skipped"]
_ELEMENTS = {"fail": "failure", "inconclusive": "failure", "error": "error", "skipped": "skipped"}
_OF_A_CHECK: dict[str, Status] = {"pass": "pass", "fail": "fail", "skipped": "skipped"}
_OF_AN_OBJECTIVE: dict[bool | None, Status] = {True: "pass", False: "fail", None: "inconclusive"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Case(NamedTuple):
    group: str
    name: str
    status: Status
    text: str


def with_junit(file: str, command: Callable[[], CommandResult]) -> CommandResult:
    """The file is first written as an error, so that a command that is killed leaves no earlier pass behind."""
    path, began = Path(file).expanduser(), perf_counter()
    _begin(path)
    try:
        result = command()
    except BenchError as error:
        _write(path, [Case("ais_bench", "command", "error", str(error))], perf_counter() - began)
        raise
    _write(path, _cases(result), perf_counter() - began)
    return result


def record_refusal(file: str, error: BenchError) -> None:
    """For a command whose options were refused. That error is the one to show, even if the file cannot be written."""
    path = Path(file).expanduser()
    with suppress(ConfigError):
        _begin(path)
        _write(path, [Case("ais_bench", "command", "error", str(error))], 0)


def _begin(path: Path) -> None:
    try:
        if path.exists() and not (path.is_file() and (path.suffix == ".xml" or _holds_xml(path))):
            raise ConfigError(f"--junit would replace {path}, which is no XML file. Give a name such as junit.xml.")
        _write(path, [Case("ais_bench", "command", "error", "The command did not finish.")], 0)
    except (OSError, RunError):
        raise ConfigError(f"--junit cannot write {path}. Give a file in a folder that you may write to.") from None


def _holds_xml(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1) in (b"<", b"")


def _cases(result: CommandResult) -> list[Case]:
    summary = msgspec.convert(result.data, StoredSummary)
    cases = [*_verdicts(summary), *_checks(summary), *(_loads if summary.mode == "perf" else _scores)(summary)]
    if not result.exit_status:  # a part that the whole does not depend on
        cases = [each._replace(status="pass") if each.status != "skipped" else each for each in cases]
    told = " ".join(each.text for each in cases if each.status != "pass")
    cases += [
        Case("ais_bench", f"error {number}", "error", error)
        for number, error in enumerate(result.errors, 1)
        if error not in told
    ]
    if not cases or (result.exit_status and all(each.status in ("pass", "skipped") for each in cases)):
        cases.append(Case("ais_bench", "command", "fail" if result.exit_status else "pass", result.text))
    return cases


def _verdicts(summary: StoredSummary) -> Iterator[Case]:
    verdict = summary.verdict
    if verdict.decision and not (summary.checks or summary.ran_to_its_slo):
        yield Case("gate", "decision", verdict.decision, " ".join([verdict.conclusion, *verdict.reasons]))
    elif summary.passed is not None:
        yield Case("comparison", "B is not worse", "pass" if summary.passed else "fail", verdict.conclusion)
    for gap in summary.comparisons:
        if gap.decision and (gap.level != "subject" or gap.decision == "fail"):
            scores = f"{gap.score_a:.2f} to {gap.score_b:.2f}: {gap.difference:+.2f}"
            interval = "({:+.2f} to {:+.2f})".format(*gap.ci95)
            yield Case(f"{gap.b} against {gap.a}", gap.dataset, gap.decision, f"{scores} {interval}, {gap.verdict}")
    for pair in summary.loads:
        for change, word in zip(pair.differences, pair.verdicts, strict=True):
            text = f"{change.change:+.1f}{' points' if change.unit == '%' else '%'}, {word}"
            yield Case(pair.b, change.metric, "fail" if word == "worse" else "pass", text)


def _checks(summary: StoredSummary) -> Iterator[Case]:
    for check in summary.checks:
        status = _OF_A_CHECK.get(check.status, "inconclusive")
        text = f"{check.evidence} Fix: {check.fix}" if check.fix else check.evidence
        yield Case("check", check.name, "inconclusive" if status == "skipped" and check.named else status, text)


def _scores(summary: StoredSummary) -> Iterator[Case]:
    scored = any(row.metric for row in summary.rows)
    for score in accuracy_scores(summary, Manifest(), only_leading=True) if scored else ():
        if score.value is None:
            text = f"No final score: {score.failed:,} of {score.samples:,} samples failed or were not asked."
            yield Case(score.model, score.dataset, "error", text if score.failed else "Every sample was rejected.")
            continue
        interval = f" ({score.ci95_low:.2f} to {score.ci95_high:.2f})" if score.ci95_low is not None else ""
        text = f"{score.metric} {score.value:.2f}{interval} on {score.partial or f'{score.questions:,} questions'}"
        yield Case(score.model, score.dataset, "pass", text)


def _loads(summary: StoredSummary) -> Iterator[Case]:
    """A sweep is meant to pass the point where the SLO holds, so it has one case for that."""
    for row in summary.rows:
        name, tokens = row.name or row.dataset, (row.common or {}).get(LEADING_LOAD_FIGURES[0])
        text = f"{row.samples:,} requests, {row.failed:,} failed" + (f", {tokens:.1f} output token/s" if tokens else "")
        fault = row.stopped or (row.failed and not row.slo)
        yield Case(row.model, name, "error" if fault else "pass", _with_errors(text, summary, row.model, name, fault))
        for each in row.slo if not row.swept else ():
            measured = "not measured" if each.value is None else f"measured {each.value:.1f} {each.unit}"
            text = _with_errors(measured, summary, row.model, name, each.met is False)
            if each.met is None:
                text += f". {row.slo_doubt or 'There were too few requests to show it.'}"
            yield Case(row.model, f"{name}: {each.objective}", _OF_AN_OBJECTIVE[each.met], text)
    for found in summary.capacity:
        steps = (row for row in summary.rows if (row.model, row.dataset) == (found.model, found.dataset))
        unmet: Status = "inconclusive" if any(row.slo_doubt for row in steps) else "fail"
        yield Case(found.model, f"{found.dataset}: capacity", unmet if found.level is None else "pass", found.text)


def _with_errors(text: str, summary: StoredSummary, model: str, load: str, failed: object) -> str:
    own = [error for error in summary.errors if error.startswith(f"{model} on {load}")] if failed else []
    return ". ".join([text, *own])


def _write(path: Path, cases: Sequence[Case], seconds: float) -> None:
    kinds = [_ELEMENTS.get(case.status) for case in cases]
    counts = {"tests": len(cases), "failures": kinds.count("failure"), "errors": kinds.count("error")}
    totals = {name: str(count) for name, count in counts.items()} | {"time": f"{seconds:.3f}"}
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name="ais_bench", skipped=str(kinds.count("skipped")))
    for case, kind in zip(cases, kinds, strict=True):
        group, name, text = (_NOT_IN_XML.sub("\ufffd", redact(words)) for words in (case.group, case.name, case.text))
        element = SubElement(suite, "testcase", classname=group, name=name)
        if kind:
            details = {} if kind == "skipped" else {"type": str(case.status)}
            SubElement(element, kind, details, message=text).text = text
        else:
            SubElement(element, "system-out").text = text
    indent(root)
    write_text(path, f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n')
