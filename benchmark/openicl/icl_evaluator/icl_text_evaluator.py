"""Evaluators for free text. A reference may be a list of texts, of which the best counts."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS
from ...grading.choice import extract_choice
from ...grading.libraries import chinese_words, text_library
from ...grading.overlap import Tokenizer, answer_tokens, best_overlap, normalize_answer, squad_tokens
from .icl_base_evaluator import BaseEvaluator, SampleEvaluator


def _texts(reference: Any) -> list[str]:
    return [str(text) for text in reference] if isinstance(reference, (list, tuple)) else [str(reference)]


@ICL_EVALUATORS.register_module()
class EMEvaluator(SampleEvaluator):
    """The same words, whatever their case, punctuation and articles. Numbers keep their value."""

    metrics: tuple[str, ...] = ("score",)

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        return Grade(normalize_answer(str(answer)) in map(normalize_answer, _texts(reference)))

    def vote_key(self, answer: Any) -> Hashable:
        return normalize_answer(str(answer))


@ICL_EVALUATORS.register_module()
class F1Evaluator(EMEvaluator):
    """Token F1 and exact match."""

    metrics: tuple[str, ...] = ("f1", "exact_match")
    _tokens: Tokenizer = staticmethod(answer_tokens)

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        exact, f1 = best_overlap(str(answer), _texts(reference), self._tokens)
        return Grade(exact, {"f1": 100 * f1, "exact_match": 100.0 * exact})


@ICL_EVALUATORS.register_module()
class SquadEvaluator(F1Evaluator):
    """SQuAD's own rule, which drops the signs inside numbers too, on the reply's first line."""

    _tokens = staticmethod(squad_tokens)

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        return super().grade(str(answer).strip().partition("\n")[0], reference, row)


@ICL_EVALUATORS.register_module()
class RougeEvaluator(SampleEvaluator):
    """The F-measures of Google's rouge-score, without stemming. It sees only Latin letters and digits."""

    metrics: tuple[str, ...] = ("rouge1", "rouge2", "rougeL", "rougeLsum")
    binary = False

    def __init__(self) -> None:
        scorer = text_library("rouge_score.rouge_scorer", type(self).__name__).RougeScorer
        self._scorer = scorer(list(self.metrics), tokenizer=self._tokenizer())

    def _tokenizer(self) -> Any:
        return text_library("rouge_score.tokenizers", "ROUGE").DefaultTokenizer()

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        scores = self._scorer.score_multi(_texts(reference) or [""], str(answer))
        return Grade(scores={name: 100.0 * scores[name].fmeasure for name in self.metrics})


class _JiebaTokenizer:
    tokenize = staticmethod(chinese_words)


@ICL_EVALUATORS.register_module()
class JiebaRougeEvaluator(RougeEvaluator):
    """ROUGE over jieba's words, for Chinese."""

    metrics = ("rouge1", "rouge2", "rougeL")

    def _tokenizer(self) -> Any:
        text_library("jieba", "JiebaRougeEvaluator")
        return _JiebaTokenizer()


@ICL_EVALUATORS.register_module()
class BleuEvaluator(BaseEvaluator):
    """Corpus BLEU by sacreBLEU. `tokenize` names its tokenizer: `zh` for Chinese."""

    def __init__(self, tokenize: str = "13a") -> None:
        bleu = text_library("sacrebleu", "BleuEvaluator").BLEU
        if tokenize not in bleu.TOKENIZERS:
            raise ConfigError(f"The `tokenize` of BleuEvaluator must be one of: {', '.join(bleu.TOKENIZERS)}.")
        self._bleu = bleu(tokenize=tokenize)

    def score(self, predictions: Sequence[Any], references: Sequence[Any]) -> dict[str, Any]:
        streams = list(zip_longest(*map(_texts, references)))
        bleu = self._bleu.corpus_score([str(answer or "") for answer in predictions], streams)
        return {"score": bleu.score, "bp": bleu.bp, "sys_len": bleu.sys_len, "ref_len": bleu.ref_len}


@ICL_EVALUATORS.register_module()
class EDAccEvaluator(SampleEvaluator):
    """The reference holds `candidates` and the right one's `label`. A candidate is a text or a list of its forms.

    The answer picks the candidate nearest by edit distance. One that is near to none, or ties, picks nothing.
    """

    def __init__(self) -> None:
        text_library("rapidfuzz", "EDAccEvaluator")

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        from rapidfuzz.distance import Levenshtein

        if not isinstance(reference, Mapping) or not {"candidates", "label"} <= reference.keys():
            return Grade(failed=True, note="EDAccEvaluator needs a reference with `candidates` and `label`")
        candidates = [_texts(candidate) for candidate in reference["candidates"]]
        text = str(answer).strip()
        letters = "".join(form for forms in candidates for form in forms if len(form) == 1 and "A" <= form <= "Z")
        text = (letters and extract_choice(text, letters)) or text
        distances = [
            min(Levenshtein.normalized_distance(text.casefold(), form.casefold()) for form in forms)
            for forms in candidates
        ]
        nearest = min(distances)
        if nearest > 0.5 or distances.count(nearest) > 1:
            return Grade(False, note="The answer picks no candidate")
        return Grade(str(distances.index(nearest)) == str(reference["label"]))
