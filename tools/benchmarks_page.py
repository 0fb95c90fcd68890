"""Writes docs/benchmarks.md from the benchmarks' cards and the docstrings of their configs."""

from itertools import groupby
from pathlib import Path

from ais_bench.benchmark.config.catalog import description
from ais_bench.benchmark.datasets import cards

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "benchmarks.md"
OPENING = """\
# Benchmarks

<!-- Written by tools/benchmarks_page.py. -->

Give `--datasets` any of the names on this page. `ais_bench --list WORD` prints the same facts.

```bash
ais_bench --url http://localhost:8000 --datasets gpqa ceval bbh
```

- A bare name, such as `mmlu_pro`, uses our best extractor.
- A name that stands for a published protocol, such as `mmlu_pro_official` or `gpqa_simple_evals`, keeps that
  protocol's answer rule, faults included. The run says how many replies our extractor reads otherwise.
- AISBench's names, such as `ceval_gen_5_shot_str`, keep its abbrs, groups and number of examples. **Their prompts
  are the authors' or ours, and differ from AISBench's wording.** For its wording, point `--config-dir` at the
  `ais_bench/benchmark/configs` folder of an AISBench checkout: its files run on our loaders and graders.
- Every name uses the benchmark's own metric. DROP has `f1` and `exact_match`, where AISBench has an `accuracy`.
- `chat_prompt` and `chat` configs send dialogue turns, and `str` configs one string. `ppl` and `ll` configs score
  the options by likelihood.

"Proven on" gives the best evidence that a benchmark is scored right here: a recorded run of a real model, its real
golds graded against themselves, or only a stand-in.

[datasets.md](datasets.md) covers downloads and local files, [judge.md](judge.md) grading by a model,
[recipes.md](recipes.md) suites of benchmarks, and [lm-eval.md](lm-eval.md) the tasks of lm-eval.
"""


def _cell(text):
    return text.replace("|", "\\|").replace("<", "&lt;")


def _headline(config):
    return _cell(description(config).partition("\n")[0])


def card(config):
    """The facts of the benchmark that a config stands for, then the config's own."""
    if config.stem not in cards():
        return {}
    own = [line.partition(": ") for line in description(config).splitlines()[2:]]
    return cards()[config.stem].describe() | {name: text for name, _, text in own if text}


def _family(configs):
    """One folder's section: its benchmarks' cards, then its other configs."""
    benchmarks = [config for config in configs if card(config)]
    lines = []
    for config in benchmarks:
        lines += [f"## {config.stem}", "", _headline(config), "", "| | |", "|---|---|"]
        lines += [*(f"| {name} | {_cell(text)} |" for name, text in card(config).items()), ""]
    lines += [] if benchmarks else [f"## {configs[0].parent.name}", ""]
    if others := [config for config in configs if config not in benchmarks]:
        lines += ["| Config | What it is |", "|---|---|"]
        lines += [*(f"| `{config.stem}` | {_headline(config)} |" for config in others), ""]
    return lines


def sections():
    configs = sorted(
        (ROOT / "configs" / "datasets").glob("*/[!_]*.py"), key=lambda path: path.with_suffix("").as_posix().lower()
    )
    families = [list(own) for _, own in groupby(configs, lambda path: path.parent)]
    families.sort(key=lambda own: next(filter(card, own), own[0].parent).stem.lower())
    return families, ["\n".join(_family(own)) for own in families]


def page():
    families, texts = sections()
    index = ", ".join(f"[{config.stem}](#{config.stem.lower()})" for own in families for config in own if card(config))
    return "\n".join([OPENING, index, "", *texts])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
