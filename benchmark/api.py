"""Starts the workflow that the options ask for. The command and `ais_bench.benchmark.run` both come here."""

from __future__ import annotations

import os
from typing import Any

from mmengine.config import ConfigDict

from .compat.install import install
from .config.options import Options, flag_name
from .config.user_modules import imported_afresh
from .core.errors import ConfigError, RunError
from .workflows.command import CommandResult, Watcher


def execute(options: Options, watcher: Watcher) -> CommandResult:
    if options.junit and options.history is None and not options.dry_run:
        from .workflows.history.junit import with_junit

        return with_junit(options.junit, lambda: _execute(options, watcher))
    return _execute(options, watcher)


def _execute(options: Options, watcher: Watcher) -> CommandResult:
    """Each workflow is imported only when it runs, since some need heavy libraries."""
    if options.history is not None:
        from .workflows.history.listing import run_history

        return run_history(options)
    install()
    if options.download:
        from .workflows.download import run_download

        return run_download(options)
    if options.compare:
        return _compare(options)
    options.validate_check_flags(options.mode)
    if options.max_cost is not None and options.mode in ("perf", "perf_viz", "check"):
        raise ConfigError(f"--max-cost limits an accuracy run, and does not apply to --mode {options.mode}.")
    if options.mode == "check":
        from .check.run import run_check

        _refuse_accuracy_flags(options, "sample", "margin", "min_score")
        return run_check(options, watcher)
    if options.mode in ("perf", "perf_viz"):
        from .perf.run import run_perf

        _refuse_accuracy_flags(options, "sample", "against", "margin", "min_score")
        return run_perf(options, watcher)
    from .workflows.accuracy import run_accuracy

    options.refuse_load_flags()
    return run_accuracy(options, watcher)


def _refuse_accuracy_flags(options: Options, *names: str) -> None:
    """A run that took them in silence would look like a gate, and never fail."""
    for name in names:
        if getattr(options, name) is not None:
            fix = " Gate two load tests with --compare A B --margin M." if options.mode != "check" else ""
            raise ConfigError(f"{flag_name(name)} is for accuracy runs, not for --mode {options.mode}.{fix}")


def _compare(options: Options) -> CommandResult:
    from .workflows.compare import compared_runs, run_compare

    first, second = compared_runs(options)
    if first.has_loads and second.has_loads:
        from .perf.compare import compare_perf

        return compare_perf(first, second, options)
    return run_compare(first, second, options)


def run_from_python(**keywords: Any) -> Any:
    try:
        options = Options.from_keywords(keywords)
    except ConfigError as error:
        if isinstance(file := keywords.get("junit"), (str, os.PathLike)):
            from .workflows.history.junit import record_refusal

            record_refusal(os.fspath(file), error)
        raise
    if options.search or options.list is not None:
        raise ConfigError("`search` and `list` belong to the command: run `ais_bench --search` or `ais_bench --list`.")
    with imported_afresh():
        outcome = execute(options, Watcher())
    answered = any(row["failed"] != row["samples"] for row in outcome.data.get("rows", ()))
    checked = options.mode == "check" and outcome.data.get("server")
    if outcome.errors and not (answered or checked):
        raise RunError("\n".join(outcome.errors))
    return ConfigDict(outcome.data)
