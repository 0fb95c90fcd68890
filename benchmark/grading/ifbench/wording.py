"""Checks on which words and sentences a reply has."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import groupby, pairwise
from string import ascii_lowercase, punctuation

from .text import EDGES, bare_words, nltk, sentences, stop_words, syllables, tokens, unpunctuated

_CONJUNCTIONS = ("and", "but", "for", "nor", "or", "so", "yet")
_NAMES = re.compile(
    r"\b(?:Abigail|Alexander|Amelia|Andrew|Aria|Audrey|Ava|Benjamin|Charlotte|Chloe|Christopher|Claire|Daniel|David"
    r"|Elijah|Ella|Emma|Ethan|Gabriel|Grace|Hannah|Harper|Isabella|Jackson|Jacob|Jonathan|Joseph|Layla|Leo|Liam|Lily"
    r"|Lucas|Mason|Matthew|Mia|Nathan|Nicholas|Noah|Nora|Olivia|Owen|Penelope|Ryan|Samuel|Scarlett|Sophia|Stella"
    r"|Thomas|Victoria|Zoe)\b"
)
_PRONOUN = re.compile(
    r"i|me|we|us|you|he|him|she|it|they|them|my|mine|his|its|(?:our|your|her|their)s?"
    r"|(?:my|your|him|her|it)self|(?:our|your|them)selves|this|that|these|those|whose|(?:whom?|which|what)(?:ever)?"
    r"|(?:any|every|some)(?:body|one|thing)|no(?:body|thing|ne)|each|n?either|both|all|some|any"
)
_PRIMES = {number for number in range(2, 100) if all(number % factor for factor in range(2, number))}
_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


def _word_count_range(reply: str, min_words: float, max_words: float) -> bool:
    return min_words <= len(re.findall(r"\w+", reply)) <= max_words


def _unique_words(reply: str, N: float) -> bool:
    return len({word.strip(EDGES) for word in reply.lower().split()}) >= N


def _few_stop_words(reply: str, percentage: float) -> bool:
    words = re.findall(r"\w+", reply)
    return bool(words) and sum(word.lower() in stop_words() for word in words) / len(words) * 100 <= percentage


def _endings(reply: str) -> Counter[str]:
    return Counter(sentence[-1:] for sentence in sentences(reply))


def _two_statements_a_question(reply: str) -> bool:
    endings = _endings(reply)
    return endings["."] == 2 * endings["?"]


def _balanced_sentences(reply: str) -> bool:
    endings = _endings(reply)
    return endings["."] == endings["?"] == endings["!"]


def _conjunctions(reply: str, small_n: float) -> bool:
    """Each spelling counts as another: `And`, `and` and `and,` are three."""
    return len({word for word in reply.split() if word.strip(EDGES).lower() in _CONJUNCTIONS}) >= small_n


def _overlap(reply: str, reference_text: str, percentage: float) -> bool:
    """The trigrams are of characters."""
    own, given = ({text[n : n + 3] for n in range(len(text) - 2)} for text in (reply, reference_text))
    return bool(own) and percentage - 2 <= len(own & given) / len(own) * 100 <= percentage + 2


def _alphabet_loop(reply: str) -> bool:
    initials = [word.lower()[0] for word in bare_words(reply)]
    if not initials or initials[0] not in ascii_lowercase:
        return False
    start = ascii_lowercase.index(initials[0])
    return all(initial == ascii_lowercase[place % 26] for place, initial in enumerate(initials, start))


def _three_vowels(reply: str) -> bool:
    return "\n" not in reply.strip() and len(set(reply.lower()) & set("aeiou")) <= 3


def _consonant_clusters(reply: str) -> bool:
    return all(re.search("[b-df-hj-np-tv-z]{2}", word) for word in reply.lower().split())


def _alliterating(sentence: str) -> int:
    """How many words begin like a neighbour."""
    initials = [bare[0] for word in sentence.lower().split() if (bare := word.lstrip(EDGES))]
    runs = (len(list(run)) for _, run in groupby(initials))
    return sum(length for length in runs if length > 1)


def _growing_alliteration(reply: str) -> bool:
    return all(before < after for before, after in pairwise(map(_alliterating, sentences(reply))))


def _palindromes(reply: str) -> bool:
    return sum(len(word) >= 5 and word == word[::-1] for word in bare_words(reply.lower())) >= 10


def _equal_sentences(reply: str) -> bool:
    lengths = [len(sentence.strip()) for sentence in sentences(reply)]
    return len(lengths) == 3 and len(set(lengths)) == 1


def _japanese_words(reply: str, N: float) -> bool:
    due = (word.strip(EDGES) for word in reply.split()[int(N) - 1 :: int(N)])
    return all(_JAPANESE.search(word) for word in due if word and not word.isdigit())


def _starts_with_verb(reply: str) -> bool:
    return any("VB" in tag for _, tag in nltk().pos_tag(tokens(reply))[:1])


def _few_repeats(reply: str, small_n: float) -> bool:
    return max(Counter(bare_words(reply.lower())).values(), default=0) <= small_n


def _nth(items: list[str], place: float) -> str:
    return items[int(place) - 1] if len(items) >= place else ""


def _keyword_in_sentence(reply: str, word: str, N: float) -> bool:
    return bool(re.search(rf"\b{re.escape(word)}\b", _nth(sentences(reply), N), re.IGNORECASE))


def _keyword_in_place(reply: str, keyword: str, n: int, m: int) -> bool:
    words = [token for token in tokens(_nth(sentences(reply), n)) if any(map(str.isalnum, token))]
    return _nth(words, m).lower() == keyword.strip().lower()


def _second_from_each_end(reply: str, keyword: str) -> bool:
    words = [token.lower() for token in tokens(reply)]
    from_end = 3 if words and words[-1] in punctuation else 2
    return len(words) >= from_end and words[1] == words[-from_end] == keyword.strip().lower()


def _keyword_counts(reply: str, keyword1: str, keyword2: str, keyword3: str, keyword4: str, keyword5: str) -> bool:
    keywords = (keyword1, keyword2, keyword3, keyword4, keyword5)
    return [reply.lower().count(keyword.strip().lower()) for keyword in keywords] == [1, 2, 3, 5, 7]


def _pronouns(reply: str, N: float) -> bool:
    return sum(bool(_PRONOUN.fullmatch(token)) for token in tokens(reply.replace("/", " ").lower())) >= N


def _alternating_syllables(reply: str) -> bool:
    return all((before + after) % 2 for before, after in pairwise(map(syllables, bare_words(reply.lower()))))


def _chained_sentences(reply: str) -> bool:
    for before, after in pairwise(sentences(reply)):
        last, first = before.rstrip(EDGES).lower().split()[-1:], after.lstrip(EDGES).lower().split()[:1]
        if not last or last != first:
            return False
    return True


def _circular_paragraphs(reply: str) -> bool:
    paragraphs = (line.strip().strip(EDGES).split() for line in reply.lower().split("\n"))
    return all(words[0] == words[-1] for words in paragraphs if words)


def _growing_sentences(reply: str, small_n: float) -> bool:
    lengths = (len(bare_words(sentence)) for sentence in sentences(reply))
    return all(after - before == small_n for before, after in pairwise(lengths))


def _no_alliteration(reply: str) -> bool:
    return all(before[0] != after[0] for before, after in pairwise(bare_words(reply.lower())))


CHECKS: dict[str, Callable[..., bool]] = {
    "count:conjunctions": _conjunctions,
    "count:keywords_multiple": _keyword_counts,
    "count:numbers": lambda reply, N: len(re.findall(r"\d+", unpunctuated(reply))) == N,
    "count:person_names": lambda reply, N: len(set(_NAMES.findall(reply))) >= N,
    "count:pronouns": _pronouns,
    "count:unique_word_count": _unique_words,
    "count:word_count_range": _word_count_range,
    "count:words_japanese": _japanese_words,
    "ratio:overlap": _overlap,
    "ratio:sentence_balance": _balanced_sentences,
    "ratio:sentence_type": _two_statements_a_question,
    "ratio:sentence_words": _equal_sentences,
    "ratio:stop_words": _few_stop_words,
    "sentence:alliteration_increment": _growing_alliteration,
    "sentence:increment": _growing_sentences,
    "sentence:keyword": _keyword_in_sentence,
    "words:alphabet": _alphabet_loop,
    "words:consonants": _consonant_clusters,
    "words:keywords_specific_position": _keyword_in_place,
    "words:last_first": _chained_sentences,
    "words:no_consecutive": _no_alliteration,
    "words:odd_even_syllables": _alternating_syllables,
    "words:palindrome": _palindromes,
    "words:paragraph_last_first": _circular_paragraphs,
    "words:prime_lengths": lambda reply: set(map(len, bare_words(reply))) <= _PRIMES,
    "words:repeats": _few_repeats,
    "words:start_verb": _starts_with_verb,
    "words:vowel": _three_vowels,
    "words:words_position": _second_from_each_end,
}
