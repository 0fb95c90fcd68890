"""The number extractor, by kind of reply. The cases are model-labelled."""

import random
from fractions import Fraction

import pytest

from ais_bench.benchmark.grading.number import extract_number, number_value
from ais_bench.benchmark.openicl.icl_evaluator import NumberEvaluator

REPLIES = {
    "separators": {
        "It costs 1,234,567.89 in all.": "1234567.89",
        "\\boxed{12,\\!500}": "12500",
        "\\boxed{12\\,500}": "12500",
        "So $12{,}500$ seats.": "12500",
        "Answer: 12\u202f500": "12500",
        "Answer: 12 500": "12500",
        "The total is 2,76,000 rupees.": "276000",
        "The counts are 3,4,5": "5",
        "After days 1, 2, 300 are left.": "300",
        "In the end she has 46, as planned.": "46",
        "The answer is 46, 3 more than before.": "46",
        "答案：１２，５００": "12500",
    },
    "signs": {
        "Answer: -7": "-7",
        "Answer: –7": "-7",
        "Answer: +7": "7",
        "Answer: minus 7": "-7",
        "Answer: $-7$": "-7",
        "It is $-45.": "-45",
        "It is -\\$45.": "-45",
        "\\boxed{-\\$45}": "-45",
        "\\boxed{- 45}": "-45",
        "Answer: **-3.5**": "-3.5",
        "The answer is negative 8.": "-8",
        "答案是负8": "-8",
        "温度是-5度": "-5",
        "She has 20-8": "8",
        "She has 20 - 8 = 12": "12",
        "Totals:\n- 12 apples": "12",
        "Answer:\n- 12 apples": "12",
        "Answer - 12": "12",
        "It is a 12-day trip.": "12",
    },
    "units": {
        "Answer: $18.00": "18",
        "Answer: €18": "18",
        "Answer: Rs. 18": "18",
        "Answer: 18kg": "18",
        "The area is 18 cm^2.": "18",
        "The area is 18 m².": "18",
        "The area is 18 m2.": "18",
        "The area is $18 \\text{ cm}^{2}$.": "18",
        "\\boxed{18 \\text{ cm}^2}": "18",
        "\\boxed{18^\\circ}": "18",
        "\\boxed{18\\%}": "18",
        "\\boxed{\\text{18 apples}}": "18",
        "\\boxed{\\textbf{18}}": "18",
        "It emits 18 tonnes of CO2.": "18",
        "Answer: 18 km/h": "18",
        "答案：18千克": "18",
    },
    "forms": {
        "Answer: .5": "0.5",
        "Answer: 007": "7",
        "Answer: 3/4": "0.75",
        "Answer: -3/4": "-0.75",
        "Answer: 2 1/2 hours": "2.5",
        "Answer: ½": "0.5",
        "\\boxed{\\frac{3}{4}}": "0.75",
        "\\boxed{-\\dfrac34}": "-0.75",
        "\\boxed{2\\frac{1}{2}}": "2.5",
        "The answer is $\\frac{3}{4}$.": "0.75",
        "Answer: 1.5e3": "1500",
        "\\boxed{1.5 \\times 10^{3}}": "1500",
        "Answer: $1.2 million": "1200000",
        "答案是3万元": "30000",
        "The answer is twenty-one.": "21",
        "Answer: one hundred and five apples": "105",
        "答案是一百二十五。": "125",
        "Twelve.": "12",
        "উত্তর: ১৮": "18",
        "คำตอบ: ๑๘": "18",
        "Answer: 0.5 or 50%": "0.5",
        "\\boxed{x = 12}": "12",
        "\\boxed{3 + 4 = 7}": "7",
        "Answer: x = 12": "12",
    },
    "later numbers": {
        "The answer is 180 pages over the 6 days.": "180",
        "Answer: 18\n\nCheck: 18 / 2 = 9": "18",
        "The answer is 18 because 9 * 2 = 18, after 7 are used.": "18",
        "Answer: 18 dollars, since 16 - 7 = 9 eggs are sold.": "18",
        "Answer: 18 (9 eggs at $2)": "18",
        "#### 18\nThat took 3 steps.": "18",
        "#### 8 hens in 2 coops": "8",
        "She earns **$96** for the 12 hours.": "96",
        "She earns $96 (that is 8 for each hour).": "96",
        "8 * 12 = 96\nShe earns $96 for the 12 hours.": "96",
        "Answer: She earns **96** dollars in 12 hours.": "96",
        "**Final Answer**\n\n96\n\nConfidence: 90%": "96",
        '{"answer": 96, "steps": 3}': "96",
        "<answer>96</answer> in 3 steps": "96",
        "答案是96元，共工作12小时。": "96",
        "答：她12小时一共挣96元。": "96",
        "The answer is 96. If she worked 10 hours, the answer would be 80.": "96",
        "The total is 96.\n\nLet me know if you want the 2 other methods!": "96",
    },
    "working after a marker": {
        "Answer: 16 - 3 = 13 eggs are left. She sells them for 13 * 2 = 26 dollars.": "26",
        "Answer: 3 boxes hold 12 each. So there are 3 * 12 = 36.": "36",
        "Answer: Janet has 16 eggs. She eats 3. She has 13 left.": "13",
        "Answer:\n1. Add them to get 20.\n2. Halve that to get 10.": "10",
        "The answer is 3 + 4 = 7.": "7",
        "Answer: 9 * 2 = 18 dollars for 1 day": "18",
        "#### 1. Add them\nThat gives 20.": "20",
        "A: 5 apples\nB: 7 apples\nTogether they have 12.": "12",
    },
    "changed mind": {
        "\\boxed{40} Oh, one is counted twice: \\boxed{39}": "39",
        "\\boxed{40}. Wait, one is counted twice. The answer is 39.": "39",
        "The answer is 40. Wait, one is counted twice, so it is 39.": "39",
        "The answer is 40. Actually, 40 - 1 = 39.": "39",
        "The answer is 39. Wait, let me check: 39 + 1 = 40. Yes.": "39",
        "Answer: 40\nCorrection: 39": "39",
        "答案是40。不对，应该是39。": "39",
        "The answer is 40.</think>It is 39.": "39",
    },
    "runaway": {
        "So she has 28.\n\nQ: Tom has 5 and buys 6.\nA: The answer is 11.": "28",
        "The total is 28. Question: A van has 5 boxes.": "28",
        "答案是28。\n问题：小明有5个。答案是5。": "28",
        "Question: Tom has 5 and buys 6.\nHe has 11.": "11",
        "The answer is 28.\n\n**Question:** Tom has 5. Answer: 5": "28",
        "The answer is 28.\n\n### Problem 2\nTom has 5. The answer is 5.": "28",
        "The answer is 28.<|im_end|>\nuser\nTom has 5. The answer is 5.": "28",
        "Given: 16 eggs\nQuestion: how many are left?\n16 - 7 = 9\nAnswer: 9": "9",
        "**Question 1:** Eggs? Answer: 9\n**Question 2:** Dollars? Answer: 18": "18",
    },
    "other notations": {
        "\\boxed{2^{10}}": "1024",
        "Answer: 3 / 4": "3/4",
        "Answer: 2⅓": "7/3",
        "Answer: 1'200": "1200",
        "The answer is **2.5** Million.": "2500000",
        "Antwort: 3 Millionen": "3000000",
        "答案是1万5千": "15000",
        "答え: 5万7500": "57500",
        "It falls to minus 5 degrees.": "-5",
    },
    "other numbers after the answer": {
        "#### 225 minutes or 3 hours and 45 minutes": "225",
        "Answer: 150 cents (or $1.50)": "150",
        "**12**\n\nExplanation: 3 boxes of 4 pens.": "12",
        "12\n\nExplanation: 3 * 5 = 15": "15",
        "1. Add 40 and 50.\n2. That gives 90.\n3. Done.": "90",
        "The total is\n18. That is all.": "18",
        "The total is 12.\n(See step 3.)\nConfidence: 95%": "12",
        '{"result": 12, "steps": 3}': "12",
        "She buys 3 boxes because each holds 4, for a total of 12.": "12",
        "She reaches step 18.": "18",
        "It is 39 rather than 40.": "39",
        "She has 39 because she ate 1.": "39",
    },
    "a sentence after the marker": {
        "答：5天一共修了350米。": "350",
        "答：18个，比原来多了3个。": "18",
        "Answer: 3 boxes cost $18.": "18",
        "12 * 18 = 216, and 216 / 12 = 18\nAnswer: 18 boxes hold 216 eggs.": "18",
    },
    "other markers": {
        "The answer is __18__.": "18",
        "Final Answer (in dollars): 18\nIt took 2 steps.": "18",
        "答案不是20，而是18，差2个。": "18",
        "Answer: $18$ dollars, or $1800$ cents.": "18",
    },
    "numbers that were given": {
        "Tom needs 14 boxes to pack all 168 books.": "14",
        "He wins 18 points in the 4th game.": "18",
        "It weighs 18.5 kg, rounded to 1 decimal place.": "18.5",
        "After 3 days, what remains is the 18 apples.": "18",
    },
    "closing remarks": {
        "The total is 18 (3 × 6).": "18",
        "一共有18个（6+12）。": "18",
        "After 3 days he has \\(18 \\text{ apples}\\).": "18",
        "The total is 18.\n\n**Check:** 18 - 6 = 12": "18",
        "The total is 18.\nCheck: oops, one more makes 19.": "19",
        "The total is 18.\n\nNote: this assumes 7 days in a week.": "18",
    },
    "further turns": {
        "#### 88\n\n[Question]\nA bus has 40 seats.\n[Answer]\n#### 80": "88",
        "The answer is 18.\nuser\nTom has 3.\nassistant\nThe answer is 3.": "18",
        "The answer is 18.<｜end▁of▁sentence｜>The answer is 3.": "18",
        "The answer is 18.<|end|><|user|>The answer is 3.": "18",
    },
    "second thoughts": {
        "Answer: ~~40~~ 39": "39",
        "\\boxed{40}\nWait, I counted one twice, so it's 39.": "39",
        "\\boxed{18}\nActually this is 3 more than Tom has.": "18",
        "I'm not sure. Maybe 12.": "12",
        "Tom can't work on 2 days. He works 5 days.": "5",
    },
}
NO_NUMBER = [
    "",
    "No idea.",
    "There are two problems.",
    "So there is one problem.",
    "所以这是一个难题。",
    "The answer is one of the great mysteries.",
    "Answer: 12 or 15",
    "Answer: 12 apples or maybe 15",
    "The answer is either 12 or 15.",
    "The answer is between 12 and 15.",
    "Answer: 12-15",
    "It could be 12 or 15.",
    "It is 5, 6, or 7",
    "答案是12或15",
    "\\boxed{12} or \\boxed{15}",
    "\\boxed{12, 15}",
    "\\boxed{12\\sqrt{15}}",
    "\\boxed{12^{x}}",
    "Answer: 12 + 15",
    "Answer: 12²",
    "Answer: 12:15",
    "Answer: 12 hours or 15 hours",
    "Antwort: 12 oder 15",
    "The answer is greater than 12.",
    "I cannot solve this. We only know of 12 boxes.",
    "The answer is 12. No, that is wrong. I cannot determine it.",
    "<thinking>The answer is 12",
    "Answer: 12\\pi",
    "The answer is not 12.",
    "Tom has 12 apples, but the price cannot be determined.",
    "<think>It is 12",
    "Answer: 12/0",
]


@pytest.mark.parametrize("kind", REPLIES)
def test_finds_the_number(kind):
    found = {reply: extract_number(reply) for reply in REPLIES[kind]}
    assert {reply: n for reply, n in found.items() if number_value(n) != Fraction(REPLIES[kind][reply])} == {}


def test_never_guesses():
    assert {reply: n for reply in NO_NUMBER if number_value(n := extract_number(reply)) is not None} == {}


def test_a_decimal_comma_is_read_only_on_request():
    written = {"Antwort: 70.000": 70000, "Réponse : 70 000 $": 70000, "Ответ: 2,5": 2.5, "Respuesta: 1.234,50": 1234.5}
    written |= {"Antwort: 18,00 €": 18, "Antwort: 2,125": 2125, "Antwort: 2.5": 2.5, "Antwort: 0,125": 0.125}
    assert {reply: number_value(extract_number(reply, decimal_comma=True)) for reply in written} == written
    assert number_value(extract_number("Answer: 70.000")) == 70


def test_any_number_is_read_back_with_its_place():
    generator = random.Random(0)
    frames = [
        "{}",
        "Answer: {}",
        "So it is {}.",
        "$\\boxed{{{}}}$",
        "**{}** cups",
        "答案是{}个。",
        "<think>1</think>#### {}",
    ]
    for _ in range(3000):
        number = generator.randint(-(10 ** generator.randint(1, 12)), 10 ** generator.randint(1, 12))
        written = f"{number:,}".replace(",", generator.choice(["", ",", "{,}", ",\\!"])) + generator.choice(["", ".25"])
        reply = generator.choice(frames).format(written)
        found = extract_number(reply)
        assert number_value(found) == Fraction(str(number) + ".25" * written.endswith(".25")), reply
        assert reply[slice(*found.span)] == written


@pytest.mark.parametrize(
    ("answer", "gold", "right"),
    [
        ("1200", "$1,200", True),
        ("35", "35%", True),
        ("0.35", "35%", True),
        (extract_number("It is 35%."), "0.35", True),
        (extract_number("It is 200%."), "2", False),
        ("35", "0.35", False),
        ("18.00", 18, True),
        ("0.00001", 1e-05, True),
        ("0.333333", "1/3", True),
        ("0.33", "1/3", False),
        ("0.0000001", "0.0000002", False),
        ("1000001", "1000000", False),
        ("12", "1,2", False),
        ("1e999999999", "1", False),
        ("9" * 5000, "1", False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_numbers_are_compared_by_value(answer, gold, right):
    assert NumberEvaluator().grade(answer, gold, {}).correct is right
