"""MMMLU: MMLU's test split, translated by people into 14 languages."""

from __future__ import annotations

import re

from msgspec import structs

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.extracted import Extracted
from ..grading.options import extract_option, row_options
from .base import Benchmark, Rows
from .card import Card
from .utils.choices import checked_letter
from .utils.download import Hub, ModelScope
from .utils.files import csv_rows, first_file, require_subset

MMMLU_LANGUAGES = (
    *("AR_XY", "BN_BD", "DE_DE", "ES_LA", "FR_FR", "HI_IN", "ID_ID"),
    *("IT_IT", "JA_JP", "KO_KR", "PT_BR", "SW_KE", "YO_NG", "ZH_CN"),
)
# The words for "Answer", and the letters of other scripts, that openai/simple-evals accepts.
_LABEL = re.compile(
    "(?i)(?:Antwort|Respuesta|Risposta|Réponse|Resposta|Jawaban|Jibu|Idahun|[IÌ]dáhùn|Àmọ̀nà|Àdáhùn|Ànúgọ|Àṣàyàn"
    "|উত্তর|उत्तर|답변|정답|답|答案|答复|答曰|答え|回答|解答|答"
    r"|(?:(?:ال)?إجابة|الجواب)(?: النهائية?| الصحيحة)?(?: هي)?)\**\s?[:：ঃ]"
)
_LETTER_OF = dict(zip("أبجدঅবডঢＡＢＣＤ", "ABCD" * 3, strict=True))
_NATIVE_LETTER = re.compile(rf"(Answer:[ \t*$(]{{0,6}})([{''.join(_LETTER_OF)}])(?=[\s*$).。]|$)")

CARD = Card(
    folder="mmmlu",
    paper="Hendrycks et al. 2021, arXiv 2009.03300; translations by OpenAI",
    licence="MIT",
    source=Hub("openai/MMMLU"),
    sizes={"test": 14042},  # in each language
    modelscope=ModelScope("openai-mirror/MMMLU"),
    proof="stand-in",
)


@LOAD_DATASET.register_module()
class MMMLUDataset(Benchmark):
    """One language, from a file named as on the hub, such as `mmlu_DE-DE.csv`."""

    card = CARD

    @staticmethod
    def read(path: str, lang: str) -> Rows:
        if lang not in MMMLU_LANGUAGES:
            raise ConfigError(f"No language `{lang}`. There are: {', '.join(MMMLU_LANGUAGES)}.")
        name = f"mmlu_{lang.replace('_', '-')}.csv"
        own = structs.replace(CARD, files={"test": [name]}, save=lambda saving: saving.split("test", name, 14042, lang))
        folder = own.locate(path)
        known = [language.replace("_", "-") for language in MMMLU_LANGUAGES]
        require_subset(folder, lang.replace("_", "-"), known, "mmlu_{}.csv", "test/mmlu_{}.csv")
        file = first_file(folder, name, f"test/{name}")
        for row in csv_rows(file, "Question", *"ABCD", "Answer"):
            options = {letter: row[letter] for letter in "ABCD"}
            yield {
                "question": row["Question"],
                **options,
                "answer": checked_letter(row["Answer"].strip(), "ABCD", file),
            }


@TEXT_POSTPROCESSORS.register_module()
def mmmlu_postprocess(text: str, row: Row) -> str:
    """Our choice extractor, once a translated "Answer:" and the letter after it are put into English."""
    english = _NATIVE_LETTER.sub(lambda match: match[1] + _LETTER_OF[match[2]], _LABEL.sub("Answer:", text))
    found = extract_option(english, "ABCD", row_options(row))
    return found if english == text else Extracted(found, found.rule, stated=found.stated)
