"""From saved loads to tables, pages and an exit status. `--mode perf` ends here, and `perf_viz` does only this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import msgspec

from ..core.decision import EXIT_STATUS
from ..core.errors import RunError
from ..core.registry import PERF_METRIC_CALCULATORS
from ..store.folder import RunFolder, write_json, write_text
from ..summarizers.tables import as_csv, as_markdown
from ..workflows.command import CommandResult
from .compute.serving import DefaultPerfMetricCalculator, Figures
from .compute.slo import Objective, parse_slo
from .show.notes import capacity, client_limit, notes
from .show.page import drawing, write_load_pages, write_run_page
from .show.report import LoadReport, load_report
from .show.tables import console_text, overview_grid, write_tables
from .store import Load, Requests, read_requests


def measure(
    load: Load, requests: Requests, calculator: DefaultPerfMetricCalculator | None = None
) -> tuple[Figures, str | None]:
    """Where the calculator finds no stage, the whole load is still worth showing, and this says why."""
    try:
        return (calculator or PERF_METRIC_CALCULATORS.build(load.calculator)).measure(load, requests), None
    except RunError as error:
        return DefaultPerfMetricCalculator().measure(load, requests), str(error)


class Reporter:
    """Where no calculator or SLO is given, each load is reported with those that it was run with."""

    def __init__(
        self, folder: RunFolder, calculator: DefaultPerfMetricCalculator | None, slo: Sequence[Objective]
    ) -> None:
        self._folder, self._calculator, self._slo = folder, calculator, slo
        self._loads: list[tuple[Load, LoadReport, dict[str, Any]]] = []
        self.errors: list[str] = []

    def add(self, load: Load) -> LoadReport | None:
        """Write one load's own files. None if no request of it had ended."""
        requests = read_requests(self._folder, load)
        if not len(requests):
            self.errors.append(f"No request of {load.model} on {load.name} had ended. {load.stopped or ''}".strip())
            return None
        calculator = self._calculator or PERF_METRIC_CALCULATORS.build(load.calculator)
        figures, problem = measure(load, requests, calculator)
        self.errors += filter(None, [problem])
        failures = dict(Counter(requests.cause[~requests.success]).most_common())
        report = load_report(load, figures, calculator.stats, self._slo or parse_slo(load.slo), failures, len(requests))
        limit = client_limit(load, figures)
        report.client_limited, report.notes = bool(limit), [*filter(None, [limit]), *notes(load, report, requests)]
        drawn = drawing(load, report, figures, requests)
        write_tables(self._folder, load, report)
        write_load_pages(self._folder, load, drawn)
        self._loads.append((load, report, drawn))
        return report

    def conclude(self, stamp: str) -> CommandResult:
        folder = self._folder
        if not self._loads:
            return CommandResult("", {"complete": False, "rows": [], "folder": str(folder.root)}, self.errors, 1)
        self._loads.sort(key=lambda each: (each[0].model, each[0].dataset, each[0].level))
        reports, verdicts = [report for _, report, _ in self._loads], []
        inconclusive = any(report.slo_doubt and not report.swept for report in reports)
        for (model, dataset), group in groupby(self._loads, lambda each: (each[0].model, each[0].dataset)):
            steps = [(load, report) for load, report, _ in group]
            if steps[0][0].swept and steps[0][1].slo:
                level, text = capacity(steps)
                verdicts.append({"model": model, "dataset": dataset, "level": level, "text": text})
                if level is None and steps[0][1].slo_doubt:
                    inconclusive = True
                elif level is None:
                    self.errors.append(f"{model} on {dataset} meets the SLO at no load that was tried.")
            self.errors += filter(None, (_fault_of(report) for _, report in steps))
        errors = list(dict.fromkeys(self.errors))
        data = {"format": 1, "mode": "perf", "complete": not errors, "rows": reports, "capacity": verdicts}
        data = msgspec.to_builtins(data | {"errors": errors})
        write_json(folder.summary(stamp, ".json"), data)
        write_text(folder.summary(stamp, ".csv"), as_csv(overview_grid(reports)))
        write_text(folder.summary(stamp, ".md"), as_markdown(overview_grid(reports)))
        page = folder.summary(stamp, ".html")
        write_run_page(page, f"Load test {folder.root.name}", [drawn for *_, drawn in self._loads], verdicts, errors)
        places = f"Figures: {folder.root / 'performances'}\nPage: {page}"
        text = "\n\n".join([console_text(reports), *(str(verdict["text"]) for verdict in verdicts), places])
        status = EXIT_STATUS["fail" if errors else "inconclusive" if inconclusive else "pass"]
        return CommandResult(text, data | {"folder": str(folder.root)}, errors, status)


def _fault_of(report: LoadReport) -> str | None:
    """An SLO says how many failures are allowed, and a sweep is expected to pass the point where it holds."""
    if report.stopped:
        return f"{report.title} ended early. {report.stopped}"
    if report.slo:
        missed = ", ".join(check.objective for check in report.slo if check.met is False)
        return f"{report.title} misses the SLO: {missed}." if missed and not report.swept else None
    causes = ", ".join(f"{count:,} {cause}" for cause, count in report.failures.items())
    return f"{report.title}: {report.failed:,} of {report.samples:,} requests failed ({causes})." if causes else None
