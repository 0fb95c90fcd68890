"""What the extractors share: which part of a reply is read, and which statements do not count."""

from __future__ import annotations

import re
from collections.abc import Callable

from .extracted import Extracted
from .patterns import either, pattern
from .reasoning import without_thoughts

NO_ANSWER = Extracted("")
UNDECIDED = Extracted("", "undecided")  # the reply names several answers, or one that was not offered

# Parts of each extractor's marker.
ANSWER_NOTE = r"(?: \([A-Za-z][^()\n]{1,40}\)(?=\*{0,2}:))?"  # Answer (in dollars):
NOT_THIS_BUT = r"(?:(?:不是|[并並]非)[^，,。\n]{1,20}[，,]而)?"  # 答案不是3，而是4
DOUBT = pattern(r"(?i)\b(?:not|no|never|cannot|unable|sorry|refuse|decline|wrong|incorrect)\b|n['’]t|[?？不无]")

# One character for one, so that spans hold for the original text.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"} | {
    ord(typeset): ord(plain)
    for typeset, plain in zip("\u3000\u200b\ufeff−⁄’‘“”【】「」", "   -/''\"\"[][]", strict=True)
}
# A Chinese comma is a thousands separator only between full-width digits.
_TYPESET = pattern(f"[{''.join(map(chr, _PLAIN_FORMS))}]|(?<=[０-９])，(?=[０-９]{{3}})")
_END_OF_TURN = pattern(r"</s>|<end_of_turn>|<\|(?:im_end|eot_id|end(?:oftext|_of_text|▁of▁sentence)?|return)\|>")
_MARKUP = pattern(r"~~(?<![^\s*(]~~)[^~\s][^~\n]{0,80}~~|</?(?:b|strong|em)>|__(?<![\w)}]__)\B|__(?<=\w__)(?![\w{])")
# A base model that is not stopped goes on to ask itself the next question.
_NEXT_QUESTION = pattern(
    r"\n(?:(?:\[?Question\]?|Q|Problem|Human|User|问题|題目|题目|問題|Frage|Pregunta|Задача|Swali|โจทย์|প্রশ্ন|ప్రశ్న)"
    r"(?: \d{1,3})? ?:|The following are multiple choice|以下是中国关于|\[Question\])"
    r"|(?<=\. )Question: "
)
# Chat models write these too, in restating what was asked. So they end a reply only after a declared answer.
_LOOSE_QUESTION = pattern(
    r"(?i)(?:^|\n)[#*> ]{0,8}(?:(?:next |new )?(?:question|problem|exercise)|q|[问問][题題]?)",
    r"(?: ?\d{1,3}\**[:.\n]|\**:)|\. Q: ",
    r"|\n\n[^\n]{1,400}[?？]\n\(?A[.)] ",  # no heading, but options of its own
    r"|\nuser\n",  # a chat template's next turn, less its special tokens
)
_GIVENS = pattern(r"(?im)^\W{0,6}(?:given|known|已知)[^\n:]{0,16}:")
_SIGN_OFF = pattern(
    r"\n\W{0,3}(?:Let me know|Feel free|Would you like|(?:I h|H)ope th|If you (?:have|need|want)|希望[这這对對以]",
    r"|Note\W{1,4}[Tt]his assumes)[^\n]{0,200}\s{0,4}$",
)
# A check of the result, which runs to the end and draws no conclusion of its own.
_CHECK = pattern(
    r"[\n.]\W{0,4}(?:(?:Check(?:ing)?|Verif(?:y|ying|ication)|[验驗][證证算]|[检檢][验驗])\*{0,2}:",
    r"|(?:To|(?:I|We) can|Let(?:'s| me| us)) (?:verify|confirm|double-check|check(?= our| this| my|[:,])))",
    r"(?!(?s:.*)(?:\b(?:So|Thus|Therefore|Hence)\b|所以)[^\n]*(?:\d|\b[A-J]\b))",
)
_HAS_ANSWER = pattern(r"(?i)answer(?: is|:)|\\boxed")
_SUPPOSING = pattern(
    r"(?i)\b(?:if|had|were|without|otherwise|instead)\b.*\b(?:would|could|might)\b|(?:如果|假如|若).*[就则則会會将將]",
    r"|\bif you meant?\b|\(if [^()]*$",
)
_CLAUSE_END = pattern(r"(?s).*(?:[.,:][\"')*]{0,3}\s|[\n。，!?;]|\bbut\b|\bso\b|但|所以|因此)")
_NOT_ASSERTED = pattern(
    "(?i)",
    either(
        r"\b(?:if|unless|whether|suppos(?:e|ing)|assum(?:e|ing))(?: that)? (?:the |my |our )?(?:correct |final )?"
        r"(?:option |it is |it's |answer is )?\W{0,3}$",
        r"\b(?:tempt(?:ed|ing)|mistakenly|wrongly|incorrectly|misconception|common mistake)\b",
        r"(?:\b(?:might|may|often|not|never|cannot|some|many|people|students|one could)|n't)"
        r" (?:think|say|conclude|believe|guess|argue|assume|expect|claim|mean)\b",
        r"\b(?:wrong|incorrect|previous|earlier|original|naive|common|popular)\W{1,3}$",
        r"\b(?:(?:next|second)[- ]|(?:next|second|another)[- ](?:best|possible|plausible|closest) )$",
        r"\b(?:not|never) (?:the )?$",
        "(?:[很许許]多|不少|有[些的]|部分)(?:同[学學]|[学學考]生|人).{0,4}$|易$",
        "如果|假如|假[设設]|若(?!干)|[误誤]以[为為]|有人[认認][为為]",
        "(?:[错錯][误誤]的?|[无無]法|[难難]以|[不勿别別没沒未误誤错錯][能可应應该該要会會宜以有]{0,2})$",
    ),
)
_EXAMPLE = pattern(
    r"(?i)(?:e\.g\.|for example|for instance|such as|the form(?:at)?|(?<!looks |seems )like|例如|比如)[,:，]? ?[\"'`]$"
)
_REVISION = pattern(
    r"(?i)\b(?:wait|hmm+|actually|correction|oops|hold on|sorry|(?<!no )mistake|misread|miscounted",
    r"|scratch that|i was wrong",
    r"|on (?:second thoughts?|reflection)|re-?(?:check|consider|comput|calculat|read)\w{0,5})\b|\bno[,.!]",
    "|等等|不[对對]|更正|重新|[算看搞弄][错錯反]",
)
_RETRACTION = pattern(
    r"(?i)\b(?:(?:no|wait|hmm),? that(?:'s| is| was) (?:wrong|incorrect|not right)|scratch that|I was wrong)\b",
    r"|[。，\n]不[对對]",
)
_OWN_VOICE = pattern(r"\s*(?:I\b|Sorry|Unfortunately|There is|The (?:problem|question)|抱歉|[对對]不起|[无無]法|我)")
_GOES_AHEAD = pattern(
    r"(?i:\b(?:however|assum\w{1,4}|still|so|therefore|guess|maybe|perhaps|probably|first|but(?! I ))\b)",
    r"|=|假[设設]|所以|因此|可能|(?:\b(?:is|be|it's|about)|[.!\n是为為])\W{0,4}(?:\d|[A-HJ]\b(?! [a-z]))",
)
_REFUSAL = pattern(
    "(?i)",
    either(
        r"\b(?:can ?not|can't|could ?n[o']t|(?:unable|impossible|not possible|no way) to) (?:be )?(?:\w{1,12}ly )?"
        "(?:determin|solv|answer|tell|say|find|found|work|calculat|comput|help|decid|choos|pick|know)",
        r"(?:(?:\bnot|n't) (?:\w{1,12} ){0,2}(?:enough|sufficient)|\binsufficient) (?:information|data)",
        r"\bI(?: would|'d)? need (?:the|a|more|to see)\b|\bI (?:do not|don't) know|\bnot sure\b|answer is \W?none of",
        "[无無]法(?:[确確]定|判[断斷]|回答|[计計]算|求)|不知道|不[确確]定|信息不足",
    ),
)
_SENTENCE_START = pattern(r"(?s).*(?:[.!?]\s|[\n。])")
_LONGEST_SENTENCE = 400
_LONGEST_PREAMBLE = 160


def read_reply(text: str, read: Callable[[str], Extracted]) -> Extracted:
    """What `read` finds in the reply proper: after any reasoning, and before any further question."""
    reply = without_thoughts(text)
    found = _first_answer(plain := _plain(reply), read)
    if found and found.span and _RETRACTION.search(plain, found.span[1]) and gives_up(plain[found.span[1] :]):
        return UNDECIDED
    if reply is text or not found.span:
        return found
    shift = text.rfind(reply)
    span = (found.span[0] + shift, found.span[1] + shift) if shift >= 0 else None
    return type(found)(found, found.rule, span, found.stated)


def _plain(reply: str) -> str:
    """In plain characters, each at its place, without markup, what is struck out and what follows the end."""
    plain = reply if reply.isascii() else _TYPESET.sub(_plain_form, reply)
    plain = _MARKUP.sub(lambda markup: " " * len(markup[0]), plain)
    if end := _END_OF_TURN.search(plain, 1):
        plain = plain[: end.start()]
    for ending, reach in ((_SIGN_OFF, 250), (_CHECK, 800)):
        found = ending.search(plain, max(1, len(plain) - reach))
        if found and not _HAS_ANSWER.search(plain, found.start()) and not _REVISION.search(plain, found.start()):
            plain = plain[: found.start()]
    return plain


def _first_answer(text: str, read: Callable[[str], Extracted]) -> Extracted:
    further = _NEXT_QUESTION.search(text)
    own = text[: further.start()] if further else text
    loose = _LOOSE_QUESTION.search(own)
    if loose and (found := read(own[: loose.start()])) and found.stated and not revises(own, loose.start(), len(own)):
        return found
    found = read(own)
    if not further or (found.rule and found.stated) or gives_up(own):
        return found
    if _GIVENS.search(own) or (not found.rule and len(own) < _LONGEST_PREAMBLE):
        further = _NEXT_QUESTION.search(text, further.end())  # the first one restates what was asked
        return read(text[: further.start()] if further else text) or found
    return found


def _plain_form(sign: re.Match[str]) -> str:
    return chr(_PLAIN_FORMS.get(ord(sign[0]), ord(",")))


def is_asserted(text: str, start: int) -> bool:
    """Whether a statement that begins here is the model's own: no supposition, denial or quoted example."""
    before = text[max(0, start - 60) : start]
    if _EXAMPLE.search(before):
        return False
    earlier = _CLAUSE_END.match(before)
    return not _NOT_ASSERTED.search(before[earlier.end() :] if earlier else before)


def is_counterfactual(text: str, end: int) -> bool:
    """Whether the sentence up to here says what the answer would be in another case."""
    start = max(0, end - 200)
    earlier = _SENTENCE_START.match(text, start, end)
    return bool(_SUPPOSING.search(text, earlier.end() if earlier else start, end))


def revises(text: str, start: int, end: int) -> bool:
    """Whether the model takes something back in this stretch."""
    return bool(_REVISION.search(text, start, end))


def last_sentence(text: str) -> tuple[int, int]:
    end = len(text.rstrip(" \t\r\n.!。*"))
    start = max(0, end - _LONGEST_SENTENCE)
    earlier = _SENTENCE_START.match(text, start, end)
    return earlier.end() if earlier else start, end


def gives_up(text: str) -> bool:
    """Whether the reply ends by saying that it has no answer, or is short and says so without trying all the same."""
    if len(text) < _LONGEST_PREAMBLE and _OWN_VOICE.match(text) and _REFUSAL.search(text):
        return not _GOES_AHEAD.search(text) or bool(_REFUSAL.search(text, *last_sentence(text)))
    start, end = last_sentence(text)
    return bool(_REFUSAL.search(text, start, end))
