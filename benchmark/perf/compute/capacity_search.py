"""The search for the highest load that meets an SLO: double until it is missed, then halve the gap."""

from __future__ import annotations

from dataclasses import dataclass, field

_PRECISION = 0.04
_FLAT = 1.15  # throughput that grew by less than this in two doublings has stopped growing


@dataclass
class CapacitySearch:
    level: float  # to try next
    lowest: float
    highest: float
    whole_numbers: bool
    ceiling: str | None = None  # why it stopped without a miss
    _met: float | None = None
    _missed: float | None = None
    _throughputs: list[float] = field(default_factory=list)

    def advance(self, met: bool, throughput: float) -> bool:
        """Take the result at `level`. Returns whether there is another level to try."""
        tried = self.level
        if met:
            self._met = tried
            self._throughputs.append(throughput)
        else:
            self._missed = tried
        if self._missed is None:
            if tried >= self.highest:
                self.ceiling = "it is the highest that can be sent"
            elif len(self._throughputs) > 2 and throughput < _FLAT * self._throughputs[-3]:
                self.ceiling = "throughput has stopped growing, and the SLO does not notice: bound ttft or e2el too"
            wanted = tried if self.ceiling else min(2 * tried, self.highest)
        elif self._met is None:
            wanted = max(tried / 2, min(tried, self.lowest))
        else:
            wanted = (self._met + self._missed) / 2 if self._missed > self._met * (1 + _PRECISION) else tried
        self.level = int(wanted) if self.whole_numbers else float(f"{wanted:.4g}")
        return wanted != tried and self.level not in (self._met, self._missed)
