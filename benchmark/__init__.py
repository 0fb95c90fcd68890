"""Evaluate large language models. `run(...)` does what the `ais_bench` command does."""

from typing import Any

__version__ = "0.1.0"


def run(config: Any = None, **options: Any) -> Any:
    """Run an evaluation and return its summary: the JSON summary, as a dict with attribute access.

    Keywords are the command's flags with underscores. `models` and `datasets` take config names
    or dicts. Bad input raises `errors.ConfigError`; a run with no answer at all raises
    `errors.RunError`. Otherwise check `summary["complete"]`.
    """
    from .api import run_from_python  # here, so that `--help` need not load it

    return run_from_python(config=config, **options)
