"""Works out arithmetic that a model wrote, without `eval`, and without letting 9**9**9 hang the run."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

_MOST_BITS = _LONGEST_TEXT = 10_000
_OPERATIONS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def calculated(node: ast.expr) -> Any:
    """Raises `OverflowError` for a huge result, and `ValueError` or Python's own error for anything else amiss."""
    if isinstance(node, ast.UnaryOp) and type(node.op) in _OPERATIONS:
        return _OPERATIONS[type(node.op)](calculated(node.operand))
    if not (isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS):
        return ast.literal_eval(node)
    left, right = calculated(node.left), calculated(node.right)
    if isinstance(left, int) and isinstance(right, int):
        bits = left.bit_length() * (right if isinstance(node.op, ast.Pow) else 1)
        too_large = bits > _MOST_BITS
    elif isinstance(node.op, ast.Mult):
        too_large = any(_repeats_too_often(*pair) for pair in ((left, right), (right, left)))
    else:
        too_large = isinstance(node.op, ast.Mod) and isinstance(left, (str, bytes))  # a format can name any width
    if too_large:
        raise OverflowError("The result is too large")
    return _OPERATIONS[type(node.op)](left, right)


def _repeats_too_often(sequence: Any, count: Any) -> bool:
    return isinstance(sequence, (str, bytes, list, tuple)) and len(sequence) * count > _LONGEST_TEXT
