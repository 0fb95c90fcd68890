"""From a request's text to tokens, and from tokens to a reply."""

from __future__ import annotations

import hashlib
import math
import os
from typing import Any

from ...core.messages import Prompt, as_messages, openai_messages
from ...core.replies import Likelihood, Reply, Usage
from ...grading.reasoning import THINK, THOUGHT_ENDS, THOUGHT_FORMATS, thought_apart
from ...grading.stops import first_stop
from ..engine.faults import Cause, Fault
from .jobs import Generation, LikelihoodJob, Tokens, Work, common_length
from .messages import Ask
from .settings import Settings

_OPEN, _CLOSE = THINK.start, THINK.end
# Other formats' marks for the same. Some are made of special tokens, which decoding would drop.
_MARKS = {theirs: ours for form in THOUGHT_FORMATS for theirs, ours in ((form.start, _OPEN), (form.end, _CLOSE))}
_LIMIT_WITHOUT_CONTEXT = 32_768  # a recurrent model has no context length to end an endless reply
NOT_FINITE = "The model's logits are not numbers, as when float16 overflows. Set dtype='bfloat16' or 'float32'."


class Codec:
    def __init__(self, tokenizer: Any, settings: Settings, context: int | None, end_tokens: set[int]) -> None:
        self.tokenizer, self.settings, self.context, self.end_tokens = tokenizer, settings, context, end_tokens
        special = {id: token.content for id, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._marks = {old: new for old, new in _MARKS.items() if old.startswith(tuple(special.values()))}
        self._hidden = {id: text for id, text in special.items() if text not in "".join([*self._marks, _OPEN, _CLOSE])}

    def job(self, ask: Ask) -> Work:
        """Raises `Fault` for a request that the model cannot take."""
        return self._scoring(ask) if ask.request.continuations else self._generation(ask)

    def _encode(self, texts: list[str], templated: bool = False) -> list[Tokens]:
        opening = self.tokenizer.bos_token
        has_specials = templated or bool(opening and texts[0].startswith(opening))
        return self.tokenizer(texts, add_special_tokens=not has_specials, verbose=False)["input_ids"]  # type: ignore[no-any-return]

    def _scoring(self, ask: Ask) -> LikelihoodJob:
        prompt = str(ask.request.prompt)
        *sequences, alone = self._encode([*(prompt + text for text in ask.request.continuations), prompt.rstrip()])
        # Trailing space, and a token that straddles the prompt's end, are scored with the continuation.
        start = max(1, common_length(alone, *sequences))
        # The last token is predicted, and never fed.
        longest = max(map(len, sequences))
        excess = self._excess(longest, self.context + 1 if self.context else longest)
        shared = start if prompt.strip() else common_length(*sequences)
        if excess and excess > shared - 2:
            raise self._too_long(longest)
        sequences = [_without_middle(sequence, shared, excess) for sequence in sequences]
        return LikelihoodJob(ask.number, sequences, start - excess if prompt.strip() else start, excess)

    def _generation(self, ask: Ask) -> Generation:
        request, settings = ask.request, self.settings
        text = self._chat_text(request.prompt) if settings.chat else str(request.prompt)
        if not (tokens := self._encode([text], templated=settings.chat)[0]):
            raise Fault(Cause.REFUSED, "The prompt is empty", "Check the dataset's template.")
        limits = (request.max_out_len, settings.sampling.max_new_tokens)
        limit, excess = min(filter(None, limits), default=self.context or _LIMIT_WITHOUT_CONTEXT), 0
        if self.context:
            for_reply = min(limit, self.context // 2) if settings.drop_middle else 1
            excess = self._excess(len(tokens), self.context - for_reply)
            tokens = _without_middle(tokens, len(tokens), excess)
            limit = min(limit, self.context - len(tokens))
        entropy = os.urandom(16) if ask.seed is None else f"{ask.seed}/{tokens}".encode()
        seed = int.from_bytes(hashlib.sha256(entropy).digest()[:7], "big")
        thinking = self._opens_thought(text, request.prompt)
        return Generation(
            ask.number,
            tokens,
            start=len(tokens),
            limit=limit,
            seed=seed,
            stops=(*request.stop, *settings.stop_words),
            opening=_OPEN if thinking else "",
            thinking=thinking,
            dropped=excess,
            protocol=tuple((request.parameters or {}).items()),
        )

    def _opens_thought(self, text: str, prompt: Prompt) -> bool:
        """A tag that the question merely mentions opens nothing."""
        if not self.settings.chat:
            return self._with_our_marks(text.rstrip()).endswith(_OPEN)
        last_words = as_messages(prompt)[-1].text.strip()
        added = self._with_our_marks(text.rpartition(last_words)[2] if last_words else text)
        return added.rfind(_OPEN) > added.rfind(_CLOSE)

    def _chat_text(self, prompt: Prompt) -> str:
        from jinja2 import TemplateError

        try:
            return str(
                self.tokenizer.apply_chat_template(
                    openai_messages(prompt),
                    tokenize=False,
                    add_generation_prompt=True,
                    **self.settings.chat_template_kwargs,
                )
            )
        except TemplateError as error:
            fix = "Change the prompt's roles, or map them with the model's `meta_template`."
            raise Fault(Cause.REFUSED, f"The chat template refuses the prompt: {error}", fix) from None

    def _excess(self, length: int, room: int) -> int:
        if length > room and not self.settings.drop_middle:
            raise self._too_long(length)
        return max(0, length - room)

    def _too_long(self, length: int) -> Fault:
        message = f"The prompt has {length} tokens, and the context length (`max_seq_len`) is {self.context}."
        return Fault(Cause.CONTEXT_LENGTH, message)

    def scored(self, job: LikelihoodJob, loglikelihoods: list[float]) -> Reply | Fault:
        if not all(map(math.isfinite, loglikelihoods)):
            return Fault(Cause.FATAL, NOT_FINITE)
        counts = [max(0, len(sequence) - job.start) for sequence in job.sequences]
        likelihoods = tuple(map(Likelihood, loglikelihoods, counts, job.greedy))
        return Reply(usage=Usage(job.start + sum(counts), 0), likelihoods=likelihoods, notes=_dropped(job))

    def extend(self, row: Generation, token: int) -> None:
        """Add a token to the reply, and finish the row if it was the last."""
        row.tokens.append(token)
        ended = token in self.end_tokens and not self.settings.sampling.ignore_eos
        if ended or self._hidden.get(token) in row.stops or self._reached_stop(row):
            row.finish_reason = "stop"
        elif row.produced >= row.limit:
            row.finish_reason = "length"

    def _reached_stop(self, row: Generation) -> bool:
        """Reads the whole reply only when its last tokens may have changed something."""
        if not row.stops:
            return False
        watched = THOUGHT_ENDS if row.thinking else row.stops
        reach = max(len(text.encode()) for text in watched) + 1  # a token has at least one byte
        tail = self._decode(row.tokens[max(row.start - 1, len(row.tokens) - reach) :])
        if not any(text in tail for text in watched):
            return False
        text = self._text(row)
        row.thinking = not thought_apart(text + "\0", cut_off=False)[1].endswith("\0")  # where the next token would go
        return first_stop(thought_apart(text, cut_off=False)[1], row.stops) is not None

    def _decode(self, tokens: Tokens) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        return self._with_our_marks(self.tokenizer.decode(shown, clean_up_tokenization_spaces=False))

    def _with_our_marks(self, text: str) -> str:
        for theirs, ours in self._marks.items():
            text = text.replace(theirs, ours)
        return text

    def _text(self, row: Generation) -> str:
        reply = row.tokens[row.start :]
        if row.finish_reason and reply[-1] in self.end_tokens:
            reply = reply[:-1]
        # SentencePiece drops the space that starts a text, and a completion's indentation needs it.
        lead = [] if self.settings.chat else row.tokens[max(0, row.start - 4) : row.start]
        whole = self._decode(lead + reply)
        return row.opening + whole[common_length(self._decode(lead), whole) :]

    def generated(self, row: Generation) -> Reply:
        thought, text, unopened = thought_apart(self._text(row), cut_off=False)
        return Reply.of(
            text=text[: first_stop(text, row.stops)],
            reasoning=thought,
            unopened_thought=unopened,
            finish_reason=row.finish_reason,
            usage=Usage(row.start, row.produced),
            notes=_dropped(row),
        )


def _without_middle(tokens: Tokens, span: int, count: int) -> Tokens:
    """Drops `count` tokens from the middle of the first `span`."""
    head = (span - count) // 2
    return tokens[:head] + tokens[head + count :]


def _dropped(job: Work) -> dict[str, int] | None:
    return {"dropped_tokens": job.dropped} if job.dropped else None
