"""Writes docs/cli.md from the declared options."""

from dataclasses import fields
from pathlib import Path

from ais_bench.benchmark.config.options import Options, flag_name

PAGE = Path(__file__).resolve().parents[1] / "docs" / "cli.md"
OPENING = """\
# The command line

<!-- Written by tools/cli_page.py. -->

Most runs name a server and a benchmark. The second command finishes the first, if that was stopped.

```sh
ais_bench --url http://localhost:8000 --datasets gpqa
ais_bench --reuse
```

A [config file](config.md) or a [`--recipe`](recipes.md) can take the place of the names. A name is a config file's
stem, and is looked up in `models/` or `datasets/` of `--config-dir`, and then among the shipped configs. Every flag is
also a keyword [in Python](python.md). `eval "$(ais_bench --completion bash)"` has your shell complete flags, paths
and config names; `zsh` and `tcsh` have scripts too.

| Exit status | Meaning |
|---|---|
| 0 | The run is complete, and any gate, check or SLO passed |
| 1 | It is incomplete, or a gate, check or SLO failed, or `--compare` found the second run worse |
| 2 | The flags, config or data are bad. No request was sent |
| 3 | A gate, check or SLO is inconclusive |
| 130 | It was interrupted |

| `--mode` | What it does |
|---|---|
| `all`, the default | Asks, judges, scores and summarizes |
| `infer`, `judge`, `infer_judge` | Only asks, only judges, or does both |
| `eval` | Judges, scores and summarizes stored answers; needs `--reuse` |
| `viz` | Summarizes stored scores; needs `--reuse` |
| `perf`, `perf_viz` | Runs a [load test](load-testing.md); writes its report again |
| `check` | [Checks a deployment](check.md) |
"""


def _row(field):
    settings = field.metadata
    names = ["CONFIG.py"] if settings.get("positional") else [*settings["aliases"], flag_name(field.name)]
    value = settings.get("metavar") or ", ".join(settings.get("choices", ()))
    if isinstance(value, tuple):
        value = " ".join(value)
    if settings.get("nargs") == "+":
        value += "..."
    meaning = settings["help"].replace("|", "\\|").replace("<", "\\<")
    return f"| {', '.join(f'`{name}`' for name in names)} | {value} | {meaning} |"


def page():
    lines = [OPENING]
    for section in Options.__bases__:
        lines += [
            f"## {section.__doc__}",
            "",
            "| Flag | Value | Meaning |",
            "|---|---|---|",
            *map(_row, fields(section)),
            "",
        ]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
