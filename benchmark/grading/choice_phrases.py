"""How replies name an option. Every repeat is bounded, so a reply costs time in proportion to its length."""

from __future__ import annotations

from .patterns import either, pattern
from .reply import ANSWER_NOTE, NOT_THIS_BUT

_OPEN = either(r"[ \t\xa0*_`\"'$(\[{<]", r"\\(?:text\w{0,2}|math\w{2}|boxed|rm|bf|left)\b", r"\\[(\[ ,]")
_CLOSE = either(r"[*_`\"'$)\]}>]", r"\\[)\]]", r"\\right\b") + "{0,8}"
_OPTION = "(?:(?i:option|choice|letter|statement)|[选選][项項])"
_ITEM_ZH = " ?(?:[选選]?[项項])?"
_LETTER = "(?P<letter>[A-Za-z])(?![A-Za-z0-9])"
_CAPITAL = r"(?<![A-Za-z0-9\\°'])(?P<letter>[A-Z])(?![A-Za-z0-9])"
_BEST = r"(?:correct|right|best|final|closest|most \w{1,12})"
_ADVERB = r"(?:\w{2,12}ly|therefore|thus|then|hence|indeed|still|also|now|most|here|just)"
_IS = rf"(?:is|are|remains|becomes|(?:should|must|would|will|(?:has|seems|appears) to) (?:{_ADVERB} )?be)\b"

# Words that come before the letter.
MARKER = pattern(
    "(?i)",
    either(
        rf"(?<![a-z/])(?:answers?|ans|my choice|{_BEST}[ _](?:options?|choices?|letter|one|statement|response))"
        + f"(?![a-z]){ANSWER_NOTE}"
        + either(
            r"[*_\"'\]} ]{0,4}(?:[:=>—–|]|-(?= )|(?=\r?\n)|(?<=\]))|'s\b|(?=\([\"']?[A-Z][\"']?\))",
            r"(?: (?:to|for|here|among|from|that|which|in|of|based|choice|option)\b[^.\n:]{0,80}?)?"
            rf"[*_,]{{0,3}} (?:{_ADVERB},? )?{_IS}",
            r" to(?= \W{0,3}(?-i:[A-Z])\b)",  # I change my answer to C
            r"\*{0,2}(?= \W{0,3}(?-i:[A-Z])\W{0,3}$)",
        ),
        r"\b(?:I|we)(?:'ll|'d| will| would| must| should)?(?: \w{2,12}ly)? (?:choose|pick|select|go with|go for)\b",
        r"\b(?:I(?:'m| am) (?:going with|choosing|leaning towards?)|I lean towards?|I(?:'ll|'d| will| would) say)\b",
        r"\"(?:(?:selected|chosen)_)?(?:choice|option)\" ?:",
        "(?m:^####)",
        r"(?:答案|正[确確]的?[选選][项項]|正解)[*_\"\] ]{0,4}(?:[应應][该該当當]?|就|只能|仍然?|[还還])?"
        rf"{NOT_THIS_BUT}(?:[是为為:]|[选選][择擇]?|(?=[(\[A-Z\r\n]))",
        "(?<![候筛篩备備])[选選][择擇]?(?![项項择擇选選])",
        "答[*_ ]{0,3}:",
        r"(?P<passing>\bclosest to(?= (?:option )?\((?-i:[A-J])\))"
        r"|(?:不?正[确確]|[错錯][误誤]|符合[题題]意)的(?:一[项項])?是"
        r"|的是(?=(?-i:[A-J])[.)] ?\w)|(?m:^[*#]{0,4} ?(?:(?:selected|chosen|final|my) )?"
        r"(?:option|choice|selection|pick|decision|solution|conclusion|correct|final|result|verdict)\*{0,2}:"
        r"(?=\W{1,6}(?-i:[A-Z])\W{0,4}$)))",
        # These declare an answer only where the model is correcting itself.
        r"(?P<aside>\b(?:(?:it|that)(?:'s| is| (?:should|must|has to) be)|make that|I meant?)\b|[应應][该該]?[是为為]"
        r"|\b(?:wait|no|actually|correction|sorry|thoughts?|reflection)[,:](?=\W{1,4}(?-i:[A-Z])\W{0,3}(?:[.!\n]|$)))",
    ),
)
AFTER_MARKER = pattern(
    either(
        _OPEN,
        _OPTION,
        r"[\r\n:,#>}—–→✅✔\ufe0f]|-(?= )",
        rf"(?i:{_ADVERB}|the|either|both|it's|it is|I(?: would|'d)? (?:think|believe|say))\b",
        r"not \(?[A-Z]\)?(?:,? but|[,;] it(?:'s| is))\b",
    ),
    "{0,40}",
    _LETTER,
)
# Words that come after it. Without the group `firm`, they may be part of a review of each option.
ENDORSED = pattern(
    r"(?<![A-Za-z0-9\\°'])(?P<letter>[A-Z]|[a-j](?<=(?:ption|hoice) \(.))(?![A-Za-z0-9])",
    _CLOSE,
    r"(?:(?<=\))(?:(?! that )[^.\n()]){1,80}?)?",  # (C) Paris is...
    either(
        "(?P<firm>"
        + either(
            rf" {_IS} (?:{_ADVERB} )?(?:the|my|our) (?:only )?(?:answer|{_BEST} (?:answer|option|choice|one))\b",
            f"{_ITEM_ZH}[是为為](?:正[确確]|最佳)的?(?:答案|[选選][项項])",
        )
        + ")",
        rf" {_IS} (?:{_ADVERB} )?(?:correct|right|the best|the closest)\b",
        r" (?:fits best|best (?:fits|describes|explains|matches))\b",
        r"(?<=[Oo]nly [A-Z]) (?:satisfies|fits|matches|works|remains)\b",
        f"{_ITEM_ZH}[对對](?=[，,。;]|$)",
        "[.:]?[* ]{1,4}(?:Correct|正[确確])[*.:。]",
        f"{_ITEM_ZH}(?:是?正[确確]|最?符合[题題]意|[当當][选選])",
    ),
)
USUAL_ENDING = pattern(r"(?:(?<![^\n])(?:Answer|ANSWER|答案): ?|(?:^|\n|\. )The answer is \(?)([A-Z])\)?\.?\n?\Z")

# A letter with no such words.
OPENING = pattern(either(_OPEN, r"[\r\n#]", _OPTION), "{0,24}", _LETTER)
LABEL_END = pattern(
    _CLOSE, either(r"[ \t]{0,8}(?:\r?\n|$)", r"[.:。、，,!](?![a-z]\.)", r"(?<=[)\]*])", " [-—–(]", r" because\b")
)
BARE_LINE = pattern(_CLOSE, "[.。]?", _CLOSE, r"[ \t\r]{0,8}(?:\n|$)")
BOX_END = pattern(r"[ \\]{0,3}(?:[.):,}]|or\b|q?quad|text\{ ?\(|$)")
LABELLED = pattern(either(_OPTION + _OPEN + "{0,8}", r"(?<![\w)])\((?=[A-Z]\))", r"\b[ia]s (?=[A-Z]\) \w)"), _CAPITAL)
BOLD = pattern(rf"\*\*(?:{_OPTION} ?)?\(?", _CAPITAL, r"(?=\*\*|[.):])")
CONCLUSION = pattern(
    either(
        r"\b(?i:is|be|it's|leaves|leaving|so|therefore|thus|hence|probably|likely)[,:]? ",
        "(?<=[a-z]{2}), |(?<=[a-z][.!] )",
        "[是为為]|(?<![A-Z])(?<![A-Z] )(?:[=-]>|[⇒→]) ?",
    ),
    _OPEN + "{0,8}",
    _CAPITAL,
    r"\W{0,8}$",
)
LIST_ITEM = pattern(r"\n", either(_OPEN, "- ", _OPTION), "{0,8}([A-Z])", _CLOSE, r"(?:[.:、]|(?<=\))| is\b)")
THE_OTHERS = pattern(r"(?i)\n[^\n]{0,40}(?:\b(?:others?|the rest|remaining|explanation)\b|其[他余餘]|解析|解[释釋])")
NEW_OPTIONS = pattern(r"\nA\. [^\n]{0,300}\nB\. ")

# Why a letter may not be the choice.
_GOES_ON = (
    r"(?:is|and|or|because|since|as|which|given th\w{1,2}|based on|for|with|but|due to|if|so|(?:al)?though"
    r"|not \(?[A-Z])\b"
)
_NEVER_AFTER_ARTICLE = (
    r"(?:in|on|at|by|to|of|from|over|after|when|here|then|too|again|alone|indeed|instead|rather than|according"
    r"|considering|was|would|should|seems|looks|appears|fits|satisfies|matches|best \w{2,12}[^s]s)(?![\w-])"
)
NO_LABEL = pattern(
    either(
        rf"A (?:\*\*)?(?!{_GOES_ON}|{_NEVER_AFTER_ARTICLE})[a-z]",  # the article
        rf"[aIi] (?:\*\*)?(?!{_GOES_ON})[a-z]",  # or the pronoun
        r"a [^\sa-z(]",
        rf"I, (?!{_GOES_ON})[a-z]|[Ii]\)?(?:,| and| &) \(?[Ii][IiVv]|i\)(?!\W*\Z)",
        r"A: (?:I|Let|Sorry|We|The answer)\b",  # A for Answer
        r"A[.、)][^\n.。,]{1,200}[ (]B[.、)][^\n.。,]{1,200}[ (]C[.、)]",  # the question's options, copied out
        r"[A-Za-z](?:'[a-z]|-[a-z]{2}|\.[a-z]\.|\. (?:coli|elegans)| cells?\b|[型类類点點])",
        r"[A-Za-z](?: ?=|[\^+]|_[\w{])|[a-z](?:[(/\\]| [-+*/<>] )",  # a formula
    )
)
DENIED = pattern(
    _CLOSE,
    either(
        r"\?",
        r"(?: is| was| would be|[,:]? which is) (?:also )?(?:not|incorrect|wrong|false|tempting)\b| isn't",
        r",? (?:only )?if\b| only (?:when|for)\b",
        _ITEM_ZH + "(?:是?[错錯]|不正[确確]|不[对對符]|有[误誤]|的(?:[话話人]|同[学學])|[吗嗎则則会會])",
    ),
)
WITHDRAWN = pattern(r"(?:answer (?:is not|isn't|cannot be|can't be) |答案不是)[(*]{0,3}([A-Z])(?![A-Za-z])")
REJECTION = pattern(
    r"(?i)\b(?:not|incorrect|wrong|false|fails?|rule[ds]? out|eliminat\w{1,4}|neither|except)\b|n't",
    r"|[不错錯误誤]|排除|也可能|\b(?:might|may|could) also\b|\b(?-i:[A-Z])\W{0,3} or\b",
)
JUDGED_WRONG = pattern(
    r"(?i)\b(?:incorrect|wrong|ruled? out|eliminated|not (?:correct|right))\b|[错錯]|不正[确確]|排除"
)
NEXT_LISTED = pattern(
    _CLOSE,
    r"(?:[.)]? (?:(?!because|since|as )[^.,;\n()]){1,40}?(?= or \(?[A-Z][.)] ))? ?\(?",  # (A) 12 or (C) 14
    either(
        r"(?P<or>,? ?(?:and/)?or\b|/|或者?是?|[还還]是)",
        r",? ?and\b|[,，、&+和与與及]",
        r"[;|](?= ?[A-Z] ?(?:[;|]|\.?$))|(?<! )-(?=[A-Z]\.?$)",
        r"(?<= )(?=[A-Z](?:[ .][A-Z]\b|\.?$))",
    ),
    either(_OPEN, _OPTION, "maybe|perhaps|possibly|also|else|,") + "{0,12}",
    _CAPITAL,
)
OWN_CLAUSE = pattern(
    _CLOSE,
    either(
        r" (?:would|could|can|cannot|only|is|\w{2,12}s)\b(?! (?:also|too|equally))",
        r" are (?:\w{1,12} )?(?:not|incorrect|wrong|false)",
        " ?(?:[选選]?[项項]|[错錯不是有])",
    ),
)
LISTED_BEFORE = pattern(r"\b[A-Z]\W{0,3} (?:n?or|and) (?:option )?\W{0,3}$|[A-Z][或和、]$")
SENTENCE = pattern(r"\s{0,200}((?:(?![.!?;]\s)[^\n。]){0,200})")
