"""Finds the scale that a rubric states."""

from __future__ import annotations

import re
from pathlib import Path

from ...core.errors import ConfigError

Scale = tuple[int, int]
_ENDS = r"(?<![\d.$-])(\d{1,3})(?: \([^()\n]{1,40}\))? ?(?:to|and|through|\.\.|[-–—~到至]) ?(\d{1,3})(?!\d|\.\d)"
_RATES = r"\b(?:scale|rat(?:e|ing)|scor(?:e|ing)|grade|marks?|points)\b|评分|打分|分数"
# "Rate it from 1 to 5" and "a 0-10 scale", but not "score well if it promises 3-5 days".
_NO_UNIT = r"(?= ?(?:$|[^\w ]|分)| (?:for|on|in|where|with|by|based|according|using|as|how|and|the|to|depending)\b)"
_RANGES = (
    rf"(?:{_RATES})[^.\n。]{{0,80}}?{_ENDS}{_NO_UNIT}",
    rf"\b(?:scale|rat(?:e|ing)|score|grade|(?:a|whole) number|integer)(?: it)?(?: from| between| of)? {_ENDS}",
    rf"{_ENDS}[ -]?(?:(?:point )?scale|rating|score|points|stars|分)",
    rf"(?:{_RATES})[^.\n。]{{0,80}}? ()out of (\d{{1,3}})\b",
)
# It may be a scale, though not one with whole numbers at both ends: "0.0 to 1.0", "-2 to 2", "a 5-point scale".
_HINT = rf"(?i)\bscale\b|\blikert\b|(?:{_RATES})[^\n。]{{0,40}}?(?:\d\.\d ?(?:to|and|[-–]) ?\d|[ (]-\d+ (?:to|and) )"
_LEVEL = r"^[-* ]{0,4}(?:score )?(\d{1,3})\**(?: ?[=:：]| [-–—] |分)"


def stated_scale(rubric: str, given: str | None, path: Path) -> Scale | None:
    """The lowest and highest rating; None for pass or fail. `given` is the value of --judge-scale."""
    if given:
        ends = re.fullmatch(_ENDS, given.strip())
        if given != "pass-fail" and not (ends and int(ends[1]) < int(ends[2])):
            raise ConfigError(f"--judge-scale takes pass-fail or a range such as 1-5, not `{given}`.")
        return (int(ends[1]), int(ends[2])) if ends else None
    found = [ends for pattern in _RANGES for ends in re.findall(f"(?im){pattern}", rubric)]
    scales = {(int(low or 0), int(high)) for low, high in found if int(low or 0) < int(high)}
    if not scales and len(levels := set(map(int, re.findall(f"(?im){_LEVEL}", rubric)))) > 1:
        scales = {(min(levels), max(levels))}
    says_pass = re.search(r"(?i)\bpass\b", rubric)
    if not scales and (says_pass or not re.search(_HINT, rubric)):
        return None
    # "Score 1-2 for ..., 3-5 for ..." names parts of the scale that holds them.
    whole = (min(low for low, _ in scales), max(high for _, high in scales)) if scales else (1, 5)
    if whole not in scales or says_pass:
        fix = f"Give --judge-scale {whole[0]}-{whole[1]}, another range, or pass-fail."
        raise ConfigError(f"The rubric {path} does not state one clear scale. {fix}")
    return whole
