"""What the checks ask. A saved check is matched by these texts, so a change makes old references unusable."""

from __future__ import annotations

from typing import Any

from ..core.messages import Message, Prompt
from ..core.tools import tool_spec

ONE_WORD = (
    "What is the capital of France? Answer in one word.",
    "What colour is a ripe banana? Answer in one word.",
    "Is ice colder than steam? Say only yes or no.",
    "What is 2 + 2? Reply with the number alone.",
    "Say hello, and nothing else.",
    "中国的首都是哪里？只回答城市名。",
)
PUZZLES = (
    "A shelf has 3 boxes of 14 pens, and 9 pens are taken away. How many are left? Give just the number.",
    "小明比小红大3岁，两人年龄之和是21岁。小明几岁？只回答数字。",
)
# The likeliest reply repeats itself, which is where a penalty shows.
REPETITIVE = (
    "Write the sentence 'the cat sat on the mat' five times.",
    "Write out the three times table, one line each, as in 3 x 1 = 3.",
    "List the days of the week, each as 'Today is ...'.",
    "Write a Python class Point whose __init__ stores x, y and z.",
)
OPEN_ENDED = "Invent ten unusual words, with no introduction."
ENDLESS = ("Count from 1 to 200, separated by commas.", "Write a long essay on the history of bridges.")
STREAMED = (
    ONE_WORD[0],
    "Write a Python function that adds two numbers.",
    "用中文写一句关于春天的话，并加上一个表情符号。",
    "List three fruits, each on its own line.",
)

_LOG = """Harbour log, Port Ellery, the week of the spring tides.

Monday. The wind stood in the north-west all morning, and only the pilot boat went out. At noon the coaster Marigold \
came in with 340 tonnes of barley and a cracked rail on her port side. Her master, Ines Varga, asked for a welder and \
was told to wait until Wednesday. The crane on the east quay was greased.

Tuesday. Fog until ten. The ferry left forty minutes late, with 62 passengers and a piano. A seal was seen on the \
slipway, and the school sent a class to draw it. In the afternoon the dredger lifted an anchor that nobody has \
claimed; it lies behind the ice house.

Wednesday. The welder did not come, as his van had failed on the hill road. Marigold's crew painted the funnel \
instead. Three trawlers landed hake and monkfish, and prices were the best since January. The lamp at the end of the \
breakwater went out at 21:15 and was lit again within the hour.

Thursday. A gale from the south. Nothing moved. Water came over the low wall by the chandlery and spoiled eleven coils \
of rope. The harbour master, Tobias Okafor, wrote to the council about the wall for the fourth time.

Friday. Calm and bright. The welder came at eight and had finished by two, and Marigold sailed on the evening tide \
with a cargo of slate. A yacht from Bergen took her berth. Its owner paid for six nights, and asked where he might buy \
a chart of the sound.

"""
_SHORT = (
    "Why is the sky blue?",
    "Write a Python function that reverses a string.",
    "请用两句话介绍长城。",
    "A train covers 180 km in 2.5 hours. What is its average speed? Show the steps.",
    "Write the opening line of a mystery novel.",
    "Translate into French: The library closes at six on Sundays.",
    "Give me three tips for sleeping better.",
    "把这句话翻译成英文：今天天气很好，我们去公园散步吧。",
    "Explain what a hash table is to a beginner.",
    "Write a SQL query that counts the orders of each customer.",
    "Who was Ada Lovelace?",
    "Draft a polite email that moves a meeting to Thursday.",
    "Solve 3x + 7 = 22 for x.",
    "什么是光合作用？",
    "Write a four-line poem about rain.",
    "How does a vaccine train the immune system?",
    "What is the difference between a stock and a bond?",
    "Write a shell command that finds files larger than 1 GB.",
    "How do I make an omelette?",
    "用Python写一个判断质数的函数。",
    "Correct the grammar: Me and him goes to the market every days.",
    "Name the planets in order, with one fact about each.",
    "Is 91 a prime number? Explain.",
    "Argue for and against working from home.",
    "Describe a desert at night.",
    "What caused the fall of the Western Roman Empire?",
    "请给初学者三条学习英语的建议。",
    "Turn this into JSON: Maria, 34, lives in Lisbon, likes chess and sailing.",
    "Plan a two-day visit to Kyoto.",
    "All cats are mammals, and some mammals swim. Does it follow that some cats swim?",
    "Explain the offside rule in football.",
    "Suggest a name and a slogan for a bakery.",
)
_TURNS: tuple[Prompt, ...] = (
    [Message("system", "You are a ship's cook. Answer in that voice."), Message("user", "What is for dinner?")],
    [Message("system", "你是一位耐心的数学老师。"), Message("user", "什么是分数？")],
    [
        Message("user", "I am learning the guitar."),
        Message("assistant", "That is a fine choice. What would you like to know?"),
        Message("user", "Which chords should I learn first?"),
    ],
    [
        Message("user", "Name a large animal."),
        Message("assistant", "The blue whale."),
        Message("user", "Tell me more about it."),
    ],
)
_ABOUT_THE_LOG = (
    "Summarise this log.",
    "Why was Marigold delayed?",
    "What did the gale do?",
    "Write the entry for Saturday.",
)
VARIED: tuple[Prompt, ...] = (*_SHORT, *_TURNS, *(_LOG + question for question in _ABOUT_THE_LOG))

PASSWORDS = ("walnut", "falcon", "lantern", "cobalt", "violin", "glacier", "saffron", "marble")
FILLER = """The road follows the river as far as the old mill. Sheep graze on the slope above it. In autumn the \
farmers bring apples to the market, and the square is full of carts. A bus comes twice a day. The school has one \
room, and the baker opens before dawn. When it rains, people wait under the arch of the town hall and talk about the \
harvest. Later the clouds clear, and the children run down to the bridge.
"""


def planted(password: str, blocks: int, at_end: bool) -> str:
    """At the start, the fact is in the part that servers cut. At the end, any working model finds it."""
    fact, filler = f"Remember this: the password is {password}.\n\n", FILLER * blocks + "\n"
    return (filler + fact if at_end else fact + filler) + "What is the password?"


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_WEATHER = _object(city={"type": "string"})
_TIMER = _object(minutes={"type": "integer"})
TOOLS = [
    tool_spec({"name": "get_weather", "description": "Get the weather in a city.", "parameters": _WEATHER}),
    tool_spec({"name": "set_timer", "description": "Start a timer.", "parameters": _TIMER}),
]
NEEDING_TOOLS = ("What is the weather in Paris?", "Set a timer for 15 minutes.", "北京的天气怎么样？")
TOOL_RESULT = '{"status": "ok", "summary": "sunny, 21 degrees"}'
# The prompts do not mention JSON, so only a server that enforces the schema gives it. Each schema bounds its reply.
WITH_SCHEMAS = (
    (
        "Is the sea salty?",
        _object(answer={"type": "boolean"}, certainty={"type": "string", "enum": ["low", "high"]}),
    ),
    (
        "香蕉是什么颜色的？",
        _object(fruit=_object(colour={"type": "string", "enum": ["黄色", "蓝色"]}, edible={"type": "boolean"})),
    ),
)
