"""A dataset's `version` changes when the code that decides its scores does."""

import ast
import hashlib
import importlib
import io
import tokenize
from pathlib import Path

import pytest
from support.command import ROOT
from support.entries import entries

from ais_bench.benchmark import datasets
from ais_bench.benchmark.core.introspection import revisions
from ais_bench.benchmark.grading import choice, options
from ais_bench.benchmark.grading.reasoning import thought_apart
from ais_bench.benchmark.registry import ICL_EVALUATORS, TEXT_POSTPROCESSORS

GRADING = ROOT / "benchmark/grading"


def graders():
    """The shared modules that some evaluator or postprocessor leads to."""
    datasets.cards()
    TEXT_POSTPROCESSORS.get("general")
    components = [thought_apart, *ICL_EVALUATORS.module_dict.values(), *TEXT_POSTPROCESSORS.module_dict.values()]
    reached = {name for component in components for name in revisions(component)}
    return sorted(
        name for name in reached if name.startswith(("grading.", "openicl.icl_evaluator.", "utils.postprocess"))
    )


def files_behind(module):
    """Its own file, and for a module of grading/ those there that it imports or that are named after it."""
    files = [Path(module.__file__).resolve()]
    for file in files:
        if file.is_relative_to(GRADING):
            imports = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom)]
            used = [file.with_name(f"{node.module}.py") for node in imports if node.level == 1]
            found = [*used, *file.parent.glob(f"{file.stem}_worker.py")]
            files += [other for other in dict.fromkeys(found) if other.is_file() and other not in files]
    return sorted(files)


def bare_code(file):
    """Without comments, docstrings, imports and layout."""
    text = file.read_text(encoding="utf-8")
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]
    for node in ast.walk(ast.parse(text)):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, (ast.Import, ast.ImportFrom)):
            lines[node.lineno - 1 : node.end_lineno] = [""] * (node.end_lineno - node.lineno + 1)
    return "".join(line.strip() for line in lines)


@pytest.mark.parametrize("name", graders())
def test_grading_code_does_not_change_unnoticed(pinned, name):
    """If a change can alter a grade, raise `REVISION` in this module. In either case, repin."""
    module = importlib.import_module(f"ais_bench.benchmark.{name}")
    code = hashlib.sha256("".join(map(bare_code, files_behind(module))).encode()).hexdigest()[:10]
    pinned("grading", name, {"revision": getattr(module, "REVISION", 1), "code": code})


def test_an_extractors_revision_changes_the_versions_that_depend_on_it(data, monkeypatch):
    def versions():
        revisions.cache_clear()
        return [entries(name, data)[0].version for name in ("gpqa", "boolq", "gsm8k")]

    before = versions()
    with monkeypatch.context() as patched:
        for module in (choice, options):
            patched.setattr(module, "REVISION", 99)
        after = versions()
    assert [old != new for old, new in zip(before, after, strict=True)] == [True, True, False]
    assert versions() == before
