"""Who answers: one score is one model's."""

from __future__ import annotations

from collections.abc import Callable, Collection

from .faults import Cause, Fault


class Answerer:
    """The model that gave a run's first reply, by the name that the reply had."""

    def __init__(
        self, same_model: Collection[str] = (), name: str | None = None, record: Callable[[str], None] | None = None
    ) -> None:
        self.name, self.changed = name, False
        self._same_model, self._record = same_model, record

    def is_other(self, name: str | None) -> bool:
        """The first name that is seen becomes the model's. An absent name is no change."""
        if not name or name == self.name:
            return False
        if self.name is None:
            self.name = name
            if self._record:
                self._record(name)
            return False
        return not (name in self._same_model and self.name in self._same_model)

    def change_to(self, other: str | None) -> Fault:
        self.changed = True
        names = '", "'.join(dict.fromkeys([*self._same_model, str(self.name), str(other)]))
        fix = "Every answer is kept, but one score cannot mix two models. Serve the first again and add --reuse, or "
        fix += f"start a new run. If both are one model, add: --reuse --cfg-options 'models.same_model=[\"{names}\"]'"
        return Fault(Cause.FATAL, f"The model that answers changed from `{self.name}` to `{other}`", fix)
