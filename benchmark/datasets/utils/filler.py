"""The base of datasets that make up their prompts, and the words that they make them of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...models.tokenizer import load_tokenizer

# Common enough to be one token each in the usual vocabularies.
_COMMON = """about after air all also and any area art ask back ball bar base bed best big black block blue board body
book both box break build but call can car card care case cat center change check child city class close code color
come control cost count cover cut data day deep do dog door down draw drive each early end even event every eye face
fact fall far fast field file find fire first fish five floor flow food for form four free from front full game get
give go good great green ground group half hand hard have head heart help here high hold home hot hour house how ice
job just keep key kind know land large last law lead left less level life light like line list live long look love low
main make man many map mark market mean mind more most move name near need net new next night note now number off old
one only open order other out over own page paper part pass path pay place plan play point power press rate read real
red rest right river road rock room round rule run same school sea second see set ship short show side sign size small
sound space star start state step stop story table take team test that the then thing three time top town tree turn
two type under unit use value view wall war water way week well white wind with word work world year"""


class Filler:
    """Random text of a given length in tokens: exact with a tokenizer, and close without."""

    def __init__(self, model_path: str, trust_remote_code: bool) -> None:
        import numpy as np

        words: Sequence[str] = load_tokenizer(model_path, trust_remote_code).words if model_path else _COMMON.split()
        self._words = np.array(words, object)

    def text(self, tokens: int, generator: Any) -> str:
        return " ".join(self._words[generator.integers(len(self._words), size=tokens)].tolist())
