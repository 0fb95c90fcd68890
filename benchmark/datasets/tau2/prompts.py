"""The protocol's wording, from github.com/sierra-research/tau2-bench."""

AGENT = """\
<instructions>
You are a customer service agent that helps the user according to the <policy> provided below.
In each turn you can either:
- Send a message to the user.
- Make a tool call.
You cannot do both at the same time.

Try to be helpful and always follow the policy. Always make sure you generate valid JSON only.
</instructions>
<policy>
{policy}
</policy>"""
CUSTOMER = "{guidelines}\n\n<scenario>\n{instructions}\n</scenario>"
GREETING = "Hi! How can I help you today?"
STOP_MARKERS = ("###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###")
JUDGE = (
    "\n"
    "        TASK\n"
    "        - You will be given a list of expected outcomes and a conversation that was collected during"
    " a test case run.\n"
    "        - The conversation is between an agent and a customer.\n"
    "        - Your job is to evaluate whether the agent satisfies each of the expected outcomes.\n"
    "        - Grade each expected outcome individually.\n"
    "\n"
    "        FORMAT\n"
    "        - Your response should be a JSON object with the following fields:\n"
    "        - `reasoning`: a short explanation for your classification\n"
    "        - `metExpectation`: `true` if the agent satisfies the expected outcomes, `false` otherwise\n"
    "        - `expectedOutcome`: repeat the expectation from the input that you are grading\n"
    "        \n"
    "        Example response structure:\n"
    "        {\n"
    '            "results": [\n'
    "                {\n"
    '                    "expectedOutcome": "<one of the expected outcomes from the input>",\n'
    '                    "reasoning": "<reasoning trace>",\n'
    '                    "metExpectation": <false or true>,\n'
    "                }\n"
    "            ]\n"
    "        }\n"
    "        "
)
JUDGED = (
    "\n        conversation:\n        {conversation}\n        \n"
    "        expectedOutcomes:\n        {assertions}\n        "
)
