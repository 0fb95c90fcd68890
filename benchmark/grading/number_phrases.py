"""How replies give a number. Every repeat is bounded, so a reply costs time in proportion to its length."""

from __future__ import annotations

from .patterns import either, pattern
from .reply import ANSWER_NOTE, NOT_THIS_BUT

USUAL_REPLY = pattern(r"\s{0,4}(Answer: |The answer is |#### )?(-?[1-9][0-9]{0,30})\.?\s{0,4}")
# With the group `is`, a sentence gives the answer. Without it, a heading may stand over a whole solution.
MARKER = pattern(
    "(?i)",
    either(
        rf"(?<![a-z/])answer{ANSWER_NOTE}"
        r"(?: (?:to|for) (?:[^.\n:\"]|\"[^\"\n]{1,200}\"){1,40}?)?[*_\"',\] ]{0,4}"
        r"(?:(?:\w{2,12}ly|therefore|thus),? )?(?:(?P<is>is|(?:should|would|must|will) be)\b|[:=>]|-(?= )|(?=\r?\n))",
        r"(?:\bans|\bfinal result|\"result\")[*_ ]{0,4}:|最[终終][结結]果[是为為:]",
        r"(?m:^####(?= ?-?\$?\d)(?! ?\d{1,2}[.)] +\S))",  # GSM8K's mark, but not a numbered heading
        r"(?m:^A:(?![^\n]{0,200}\nB:))",
        rf"(?:答案|答え?)[*_\"\] ]{{0,4}}(?:[应應][该該]?|就)?{NOT_THIS_BUT}(?:(?P<is_zh>[是为為は])|:)",
        # MGSM's other languages
        r"(?:antwort|respuesta|réponse|ответ|jibu|উত্তর|సమాధానం|คำตอบ)(?: finale?| la mwisho)?[*_ \xa0\u202f]{0,4}"
        r"(?::|(?:lautet|ist|est de|est?|ni)\b|—|হলো?|คือ)",
    ),
)
FILLER = pattern(
    "(?i)",
    either(
        r"[\s*_`\"':,{\[(=≈~#>+]|-(?= )|\\?[$€£¥₹](?!-)|[a-z] ?=",
        r"\\[(\[]|\\(?:text\w{0,2}|math\w{2}|approx)\b",
        "(?:about|approximately|around|roughly|exactly|therefore|thus|then|actually|just|simply|indeed|still|either"
        r"|USD|US|Rs\.?)(?![a-z])",
        "大?[约約]|人民[币幣]|百分之",
    ),
    "{0,30}",
)
CLAUSE = pattern(r"(?:(?!\b(?:because|since|as|which)\b)[^\n。，.!?;,]|[.!?;](?=[\d\\])|(?<=\d),(?=\d)){0,300}")
SENTENCE = pattern(r"(?:[^\n。.!?]|[.!?](?=\d)){0,400}")
MAIN_CLAUSE = pattern(r"(?i).{0,400}(?:, so |所以|因此)|\s{0,4}(?:since|because|if|as) .{0,200}?, ")
ASIDE = pattern(
    r"(?<!\\)\(",
    either(r"(?=[^()\n]{0,80}[A-Za-z]{3})", r"(?<![-+*/×÷] \()(?=[^()=\n]{1,40}[+×*x÷][^()=\n]{1,40}\))"),
    r"[^()\n]{0,160}\)\W{0,3}$",
)
BOLD = pattern(r"\*\*[^*\n]{1,80}\*\*(?!:)")

# What follows a number.
OPERATOR = pattern(
    either(
        r"[^\d\n.,，。;(*]{0,14}?(?:[+×÷/^]|\\times|\\cdot|\\div| [-x] |(?<=\d)[-x])[ $\\(]{0,4}\d",
        r"(?: ?\* ?| (?:times|plus|minus|divided by) )\$?\d| ?=",
    )
)
ALTERNATIVE = pattern(
    either(
        r",?[ *$%]{0,4}(?:[a-z]{1,12},? )?\(?(?P<or>or|oder|ou|(?<= )o(?= )|или|或者?是?)"
        r"(?: maybe| possibly| perhaps)?",
        "[-–~]| to ",
        r", (?=\d{1,30}(?:, \d|\.?$))",
    ),
    r"[ *$\\]{0,4}",
)
FACTOR = pattern(
    r" ?(?:\\pi\b|π|(?:\\sqrt|√)\{?\d{1,30}\}?)|\^\{?\d{1,30}\}?|[²³]",
    r"|:(?!00)\d\d\b|(?: [+×÷/] \d[\d.]{0,30}(?<!\.)){1,9}",
)
# A second unit says the same amount again: "90 minutes, or 1.5 hours".
UNIT = pattern(
    r"[ *$]{0,3}(second|minute|hour|day|week|month|year|cent|dollar|dozen|inch|f(?:oo|ee)t|yard|mile",
    r"|(?:kilo|centi|milli)?(?:meter|gram|liter)|[ckm]?m|k?g|ml|ounce|pound|cup|pint|quart|gallon)(?:e?s)?\b",
)
# The number is the subject of a sentence that goes on to the answer: "3 boxes cost $18".
SUBJECT = pattern(
    either(
        r"(?: [a-z]{2,12}){1,3} (?:cost|hold|weigh|take|make|need|contain)s? ",
        r"[\u4e00-\u9fff]{1,8}[共要需有得用能可剩了][\u4e00-\u9fff]{0,6}",
    ),
    r"[ *$]{0,4}\d",
)
# A number (here \0) that the question gave, or a precision: "all 168 books", "the 4th game", "2 decimal places".
GIVEN = pattern(r"(?i)(?<!\bis )\b(?:the|all|these|those|his|her|their) \$?\0|\0 (?:decimal place|significant )")
PREDICATE = pattern(r"\bis [*$]{0,3}\Z")
UNIT_THEN_END = pattern(r"[^\d\n.,，。;]{0,24}(?:[\n.,，。;(]|$)|[^\d\n]{0,24}\*\*")
AFTER_WORDS = pattern(
    r"(?: (?!(?:of|that|more|less)\b|half|third|quarter)[a-z]{2,12}(?: left)?",
    r"|[个個元人天只本岁][\u4e00-\u9fff]{0,3})?[*\"]{0,2}(?:[.。!\n]|$)",
)

EQUALS = pattern(r"(?:=|\\approx|≈|(?<=\d) (?:equals|is(?: equal to)?))[ *$\\€£¥({]{0,6}(?:<<[^<>]{0,80}>>)?\$?")
SPACED = pattern(r"-?\d{1,3}(?: \d{3}){1,10}(?![\d,]|\.\d{3})")  # 12 500, which elsewhere could be two numbers
FIRST_STEP = pattern(r"1[.)] +\S")
FIRST_LINE = pattern(r"[\s*$]{0,6}(?=[-\d])")
LINE_END = pattern(r"[*$%]{0,3}\.?[* \r]{0,4}\n")
EXPLAINS = pattern(
    r"(?i)[\s*#(]{0,8}(?:explanation|reason|because|here(?:'s| is)|this is|that is|解[析释釋]|理由|因[为為])"
)
# What ends in a number that is no amount: the number of a step or of a list's item, a modulus, or a confidence.
LABEL = pattern(r"(?:\b(?:(?:[Ss]ee|in|from) s|S)tep #?|mod\W{1,2}|\b[Cc]onfidence(?: \w{5})?\W{1,6})[\d.]{1,5}\Z")
ITEM = pattern(r"(?<=\n)\d{1,2}[.)] +[A-Z*]")
FIRST_ITEM = pattern(r"(?m)^1[.)] ")
REASON = pattern(r"(?<!and|but)(?<!,) because (?![^\n.]{0,200}(?:=|, ))")
RANGE = pattern("(?i)(?:somewhere )?between |(?:greater|more|less|fewer) than ")
DENIAL = pattern(
    r"(?:\bnot|n't(?: be)?|(?:rather than|instead of)(?: the(?: \w+)?)?|\d out of|不是|不等于) ?[*$]{0,3}$"
)
CONCLUDES = pattern(
    r"(?i)(?:\b(?:is|be|it's|get|gives|makes?(?: that| it)?"
    r"|(?:wait|no|actually|correction|sorry|oops)[,:])|[=是为為得]) ?[*$]{0,3}-?\d"
)
CORRECTED = pattern(r"(?i)(?:\bso it(?:'s| is)|should be|make that|correction:|[应應][该該]?[是为為]) ?[*$]{0,3}-?\d")
CHECKS = pattern("(?i)check|verif|confirm|[验驗]|检查")
# In a box, beside its first number, which stands here as 0.
MORE_MATHS = pattern(r"\\(?:sqrt|pi|pm|log|ln|sin|cos|tan)|[π√+]|0!|0\^(?!\{?\\circ)|\bor\b")
WORDS = pattern(r"\\(?:text|mathrm|mbox)|[a-z]{3} ")
