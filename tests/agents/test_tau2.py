"""τ²-bench's conversation, on a small domain of our own. `tools/real/tau2.py` replays the real ones."""

import gzip
import json
from collections import Counter

from support.server import error
from support.tool_replies import CHAT, calling, grades, results_in

from ais_bench.benchmark.datasets.tau2 import prompts

CONFIG = """
from ais_bench.benchmark.datasets.tau2 import Tau2Dataset, Tau2Domain, Tau2World

def tool(name):
    return {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}}

class Lamp(Tau2World):
    powered = False

    def call(self, name, arguments, by):
        if (name, by) == ("power", "assistant"):
            self.powered = True
            return "powered"
        if (name, by) == ("switch", "user"):
            return "light" if self.powered else "dark"
        raise ValueError(f"no {name}")

class Lamps(Tau2Domain):
    policy, tools, guidelines = "Power lamps.", [tool("power")], "Be a customer."

    def tasks(self, split):
        shared = dict(user_tools=[tool("switch")], assertions=ASSERTIONS)
        return [dict(id=n, instructions=f"lamp {n}", **shared) for n in range(SIZE)]

    def start(self, task):
        return Lamp()

    def checks(self, task, messages):
        return {"ENV_ASSERTION": any(message.text == "light" for message in messages)}

SIZE, ASSERTIONS = %r, %r
reader_cfg = dict(input_columns=["id"], test_split="base")
partners = dict(user=dict(url=None), judge="user")
datasets = [dict(abbr="lamps", type=Tau2Dataset, domain=Lamps, reader_cfg=reader_cfg, partners=partners)]
"""


def customer(asked):
    messages = asked.body["messages"]
    if len(messages) == 2:
        return f"Help with {messages[0]['content'].split('<scenario>')[1].split()[1]}"
    return "Thanks. ###STOP###" if results_in(asked) else calling(("switch", {}))


def agent(asked):
    return "Try it now." if results_in(asked) else calling(("power", {}))


def command(bench, model, user, size=1, assertions=()):
    config = bench.write("lamps.py", CONFIG % (size, list(assertions)))
    return (config, *CHAT, "--url", model.url, "--user-url", user.url)


def test_a_system_prompt_goes_to_the_agent_alone(bench, serve):
    model, user = serve(agent), serve(customer)
    bench(*command(bench, model, user), "--system-prompt", "Be brief.")
    system = model.bodies[-1]["messages"][0]["content"]
    assert system.startswith("Be brief.\n\n") and "Power lamps." in system
    assert "Be brief." not in str(user.bodies)


def test_each_side_sees_its_own_conversation_and_has_its_own_key(bench, serve):
    model, user = serve(agent), serve(customer, model="customer-1", host="127.0.0.1")
    run = bench(*command(bench, model, user), env={"AIS_BENCH_API_KEY": "the-models-own-key"})
    assert [(m["role"], m["content"]) for m in model.bodies[-1]["messages"][1:]] == [
        *[("assistant", prompts.GREETING), ("user", "Help with 0"), ("assistant", None), ("tool", "powered")]
    ]
    assert [(m["role"], m["content"]) for m in user.bodies[-1]["messages"][1:]] == [
        *[("user", prompts.GREETING), ("assistant", "Help with 0"), ("user", "Try it now.")],
        *[("assistant", None), ("tool", "light")],
    ]
    assert "Authorization" in model.asked[0].headers and "Authorization" not in user.asked[0].headers
    assert (run.row()["metric"], run.row()["value"], run.row()["user_model"]) == ("pass^1", 100, "customer-1")
    assert "played by customer-1" in run.stdout
    assert bench("--mode", "eval", "--reuse").row()["user_model"] == "customer-1"
    other = bench("--reuse", "--user-model-name", "customer-2", "--user-api-key", "the-users-own-key")
    assert "user model changed" in other.stderr and len(model.asked) == 4
    assert user.asked[-1].headers["Authorization"] == "Bearer the-users-own-key"
    assert not any(b"users-own" in path.read_bytes() for path in other.folder.rglob("*") if path.is_file())


def test_a_failing_user_or_judge_is_no_wrong_answer_and_costs_no_step(bench, serve):
    mended = []

    def unsteady(asked):
        if asked.body["messages"][0]["content"] == prompts.JUDGE:
            return json.dumps({"results": [{"metExpectation": False}]}) if asked.attempt else "Hm."
        return customer(asked) if mended or len(asked.body["messages"]) == 2 else error(401, "Bad key")

    model, user = serve(agent), serve(unsteady)
    words = command(bench, model, user, assertions=["It was polite."])
    run = bench(*words, status=1)
    assert run.row()["failed"] == 1 and "Its user model" in run.stderr and "--user-api-key" in run.stderr
    mended.append(True)
    assert grades(bench(*words, "--reuse"))[0]["note"] == "failed NL_ASSERTION" and len(model.asked) == 2


def test_limits_and_silence_earn_nothing(bench, serve):
    def lost(asked):
        task = asked.body["messages"][2]["content"][-1]
        return {"0": calling(("switch", {})), "1": calling(("power", {})), "2": ""}[task]

    run = bench(*command(bench, serve(lost), serve(customer), 3))
    assert [line["state"]["ending"] for line in run.predictions()] == ["max_errors", "max_steps", "empty_reply"]
    assert [grade["outcome"] for grade in grades(run)] == ["truncated", "truncated", "unparsed"]
    assert "--user-url" in bench("lamps.py", *CHAT, status=2).stderr


def test_tau_benchs_labels_give_its_published_pass_hat_k(bench, serve, data):
    episodes = json.loads(gzip.decompress((data / "recorded/tau-bench/gpt-4o-airline.json.gz").read_bytes()))
    to_pass = Counter(episode["task_id"] for episode in episodes if episode["reward"] == 1)

    def as_labelled(asked):
        if not results_in(asked) and asked.attempt >= to_pass[int(asked.prompt.split()[-1])]:
            return "Try it now."
        return agent(asked)

    run = bench(*command(bench, serve(as_labelled), serve(customer), 50), "--repeats", 4)
    assert [run.row(metric=f"pass^{k}")["value"] for k in (1, 2, 3, 4)] == [42, 27.33, 22, 20]


def test_the_wording_is_the_protocols(data):
    protocol = json.loads((data / "derived/tau2/protocol.json").read_bytes())
    assert protocol["agent_system_prompt"].format(domain_policy="{policy}", **protocol) == prompts.AGENT
    assert (protocol["judge_system_prompt"], protocol["first_agent_message"]) == (prompts.JUDGE, prompts.GREETING)


def test_a_user_of_another_name_is_not_asked_its_finished_steps_again(bench, serve):
    mended = []
    model = serve(lambda asked: agent(asked) if mended else error(402, "No funds"))
    user = serve(customer, model="customer-1")
    bench(*command(bench, model, user), status=1)
    mended.append(True)
    assert bench("--reuse").row()["value"] == 100 and len(user.asked) == 3


def test_max_cost_covers_the_user_also_on_resume(bench, serve):
    model, user = serve(agent), serve(customer)
    words = (*command(bench, model, user, 4), "--batch-size", 1, "--max-cost", 4, "--cfg-options")
    words += ('models.prices={"output": 0}',)
    assert "needs the `prices` of `user`" in bench(*words, status=2).stderr
    words += ('datasets.partners.user.prices={"output": 200000}', "datasets.partners.user.max_out_len=5")
    bench(*words, status=1)
    assert len(user.asked) == 4  # each costs 1
    bench("--reuse", "--max-cost", 7, status=1)
    assert len(user.asked) == 7
