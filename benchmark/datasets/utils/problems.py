"""What the loaders of maths contests share."""

_DIRECTIVE = "Please reason step by step, and put your final answer within \\boxed{}."


def without_directive(problem: str) -> str:
    """Some copies end each problem with this directive. The config gives one, so it would be said twice."""
    return problem.removesuffix(_DIRECTIVE).rstrip() if problem.endswith(_DIRECTIVE) else problem
