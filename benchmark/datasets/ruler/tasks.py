"""RULER's thirteen tasks. The wording and the settings are the authors' (NVIDIA/RULER@c3f5e3b4f87f, scripts/).

A task draws its facts from its seed when it is built, and its haystack whenever `text` is called.
"""

from __future__ import annotations

import math
import re
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, count, cycle, islice, pairwise
from random import Random
from string import ascii_lowercase, ascii_uppercase

from .corpora import Corpora, words

_NOISE = "The grass is green. The sky is blue. The sun is yellow. Here we go. There and back again."
_NEEDLE = "One of the special magic {kind}s for {key} is: {value}."
_ONE_NEEDLE = (
    "A special magic {kind} is hidden within the following text. Make sure to memorize it. I will quiz you about the "
    "{kind} afterwards.\n{context}\nWhat is the special magic {kind} for {query} mentioned in the provided text?"
    " The special magic {kind} for {query} mentioned in the provided text is"
)
_SEVERAL_NEEDLES = (
    "Some special magic {kind}s are hidden within the following text. Make sure to memorize it. I will quiz you about "
    "the {kind}s afterwards.\n{context}\nWhat are all the special magic {kind}s for {query} mentioned in the provided "
    "text? The special magic {kind}s for {query} mentioned in the provided text are"
)
_VARIABLES = (
    "Memorize and track the chain(s) of variable assignment hidden in the following text.\n\n{context}\nQuestion: Find "
    "all variables that are assigned the value {query} in the text above. Answer: According to the chain(s) of "
    "variable assignment in the text above, 5 variables are assigned the value {query}, they are: "
)
_COMMON_WORDS = (
    "Below is a numbered list of words. In these words, some appear more often than others. Memorize the ones that "
    "appear most often.\n{context}\nQuestion: What are the 10 most common words in the above list?"
    " Answer: The top 10 words that appear most often in the list are:"
)
_CODED_WORDS = (
    "Read the following coded text and track the frequency of each coded word. Find the three most frequently appeared "
    "coded words. {context}\nQuestion: Do not provide any explanation. Please ignore the dots '....'. What are the "
    "three most frequently appeared words in the above coded text?"
    " Answer: According to the coded text above, the three most frequently appeared words are:"
)
_ONLY_THE_ANSWER = (
    "Answer the question based on the given documents. Only give me the answer and do not output any other words."
)
_DOCUMENTS = (
    f"{_ONLY_THE_ANSWER}\n\nThe following are given documents.\n\n{{context}}\n\n{_ONLY_THE_ANSWER}\n\n"
    "Question: {query} Answer:"
)
_ESSAY_DEPTHS = [round(100 * step / 39) / 100 for step in range(40)]
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[\"'(\[]?[A-Z])")
_NOISE_IN_THE_EXAMPLE = 15  # the authors fill 500 tokens


class Task:
    budget: int  # the authors' output limit, which counts within the length
    least = 1
    answers: list[str]

    def __init__(self, seed: str, number: int, length: int, corpora: Corpora) -> None:
        self.seed, self.number, self.length, self.corpora = seed, number, length, corpora
        self.draw = Random(seed)

    def text(self, size: int) -> str:
        """The prompt, which ends with the start of its answer, as the authors send it to a service."""
        raise NotImplementedError

    def shuffled(self, items: list[str]) -> list[str]:
        Random(f"{self.seed} order").shuffle(items)
        return items


def _inserted(lines: list[str], needles: Sequence[str], depths: Sequence[float]) -> list[str]:
    places = sorted(int(len(lines) * depth) for depth in depths)
    for place, needle in reversed(list(zip(places, needles, strict=True))):
        lines.insert(place, needle)
    return lines


def _drawn(kind: str, draw: Random) -> str:
    if kind == "word":
        return f"{draw.choice(words('adjective'))}-{draw.choice(words('noun'))}"
    return str(draw.randrange(10**6, 10**7) if kind == "number" else uuid.UUID(int=draw.getrandbits(128), version=4))


class Needles(Task):
    budget = 128

    def __init__(
        self,
        seed: str,
        number: int,
        length: int,
        corpora: Corpora,
        haystack: str = "essay",
        key: str = "word",
        value: str = "number",
        keys: int = 1,
        values: int = 1,
        asked: int = 1,
    ) -> None:
        super().__init__(seed, number, length, corpora)
        self.haystack, self.key, self.value = haystack, key, value
        self.facts: dict[str, list[str]] = {}
        while len(self.facts) < keys:
            self.facts[_drawn(key, self.draw)] = [_drawn(value, self.draw) for _ in range(values)]
        self.asked = self.draw.sample(list(self.facts), asked)
        self.answers = [answer for name in self.asked for answer in self.facts[name]]

    def text(self, size: int) -> str:
        draw, needle = Random(f"{self.seed} haystack"), partial(_NEEDLE.format, kind=self.value)
        needles = self.shuffled([needle(key=key, value=value) for key in self.facts for value in self.facts[key]])
        if self.haystack == "essay":
            sentences = _SENTENCE_END.split(" ".join(islice(cycle(self.corpora.essay_words), size)))
            context = " ".join(_inserted(sentences, needles, draw.sample(_ESSAY_DEPTHS, len(needles))))
        else:
            depths, lines = [draw.random() for _ in needles], [_NOISE] * size
            if self.haystack == "needle":
                others = (key for _ in count() if (key := _drawn(self.key, draw)) not in self.facts)
                lines = [needle(key=key, value=_drawn(self.value, draw)) for key in islice(others, size)]
            context = "\n".join(_inserted(lines, needles, depths))
        *earlier, last = self.asked
        query = f"{', '.join(earlier)}, and {last}" if earlier else last
        template = _ONE_NEEDLE if len(self.answers) == 1 else _SEVERAL_NEEDLES
        return template.format(kind=self.value, context=context, query=query)


def _codes(draw: Random, letters: str, width: int, number: int) -> list[str]:
    codes: dict[str, None] = {}
    while len(codes) < number:
        codes["".join(draw.choices(letters, k=width))] = None
    return list(codes)


class VariableTracking(Task):
    budget = 30

    def __init__(self, seed: str, number: int, length: int, corpora: Corpora) -> None:
        super().__init__(seed, number, length, corpora)
        self.answers = _codes(self.draw, ascii_uppercase, 5, 5)

    def text(self, size: int) -> str:
        draw = Random(f"{self.seed} haystack")

        def chained(names: list[str], noise: int) -> str:
            value = draw.randrange(10_000, 99_999)
            links = [f"VAR {name} = VAR {earlier} " for earlier, name in pairwise(names)]
            lines = _inserted([_NOISE] * noise, [f"VAR {names[0]} = {value}", *links], [draw.random() for _ in names])
            return _VARIABLES.format(context="\n".join(lines), query=value)

        shown = _codes(draw, ascii_uppercase, 3, 5)
        return f"{chained(shown, _NOISE_IN_THE_EXAMPLE)} {' '.join(shown)}\n\n{chained(self.answers, size)}"


def _numbered(items: Sequence[str]) -> str:
    return " ".join(f"{number}. {item}" for number, item in enumerate(items, 1))


class CommonWords(Task):
    budget = 120

    def __init__(self, seed: str, number: int, length: int, corpora: Corpora) -> None:
        super().__init__(seed, number, length, corpora)
        self.answers = self.draw.sample(words("noun", "adjective", "verb"), 10)

    def text(self, size: int) -> str:
        draw, known = Random(f"{self.seed} haystack"), words("noun", "adjective", "verb")
        # Words in the example, and how often a common and a rare one appear there and in the question.
        shown, example_times, times = (40, (10, 3), (30, 3)) if self.length >= 4096 else (20, (3, 1), (6, 1))

        def listed(common: list[str], rare: list[str], often: int, seldom: int) -> str:
            return _COMMON_WORDS.format(context=_numbered(self.shuffled(common * often + rare * seldom)))

        example = draw.sample(known, shown)
        others = (word for word in draw.sample(known, len(known)) if word not in self.answers)
        compounds = (_drawn("word", draw) for _ in count())  # past about 100,000 tokens, the words run out
        question = listed(self.answers, list(islice(chain(others, compounds), size)), *times)
        return f"{listed(example[:10], example[10:], *example_times)} {_numbered(example[:10])}\n{question}"


class FrequentWords(Task):
    """The word of rank k appears in proportion to 1/k². The first rank is the dots."""

    budget, least = 50, 100

    def __init__(self, seed: str, number: int, length: int, corpora: Corpora) -> None:
        super().__init__(seed, number, length, corpora)
        self.answers = _codes(Random(seed), ascii_lowercase, 6, 3)

    def text(self, size: int) -> str:
        ranked = ["...", *_codes(Random(self.seed), ascii_lowercase, 6, max(4, (self.length - self.budget) // 50) - 1)]
        most = size / (math.pi**2 / 6)
        coded = [code for rank, code in enumerate(ranked, 1) for _ in range(int(most / rank**2))]
        return _CODED_WORDS.format(context=" ".join(self.shuffled(coded)))


class DocumentQuestion(Task):
    budget = 32

    def __init__(self, seed: str, number: int, length: int, corpora: Corpora, corpus: str) -> None:
        super().__init__(seed, number, length, corpora)
        questions, self.documents = corpora.questions(corpus)
        self.asked = questions[number % len(questions)]
        self.answers, self.least = self.asked.answers, len(self.asked.needed)

    def text(self, size: int) -> str:
        draw, needed = Random(f"{self.seed} haystack"), self.asked.needed
        related = draw.sample(self.asked.related, len(self.asked.related))
        ranked = dict.fromkeys([*needed, *related, *draw.sample(self.documents, min(size, len(self.documents)))])
        chosen = self.shuffled(list(islice(cycle(ranked), size)))
        context = "\n\n".join(f"Document {number}:\n{document}" for number, document in enumerate(chosen, 1))
        return _DOCUMENTS.format(context=context, query=self.asked.question)


# Each task, and the corpus that it needs.
TASKS: dict[str, tuple[Callable[[str, int, int, Corpora], Task], str | None]] = {
    "niah_single_1": (partial(Needles, haystack="noise"), None),
    "niah_single_2": (Needles, "essays"),
    "niah_single_3": (partial(Needles, value="uuid"), "essays"),
    "niah_multikey_1": (partial(Needles, keys=4), "essays"),
    "niah_multikey_2": (partial(Needles, haystack="needle"), None),
    "niah_multikey_3": (partial(Needles, haystack="needle", key="uuid", value="uuid"), None),
    "niah_multivalue": (partial(Needles, values=4), "essays"),
    "niah_multiquery": (partial(Needles, keys=4, asked=4), "essays"),
    "vt": (VariableTracking, None),
    "cwe": (CommonWords, None),
    "fwe": (FrequentWords, None),
    "qa_1": (partial(DocumentQuestion, corpus="squad"), "squad"),
    "qa_2": (partial(DocumentQuestion, corpus="hotpotqa"), "hotpotqa"),
}
