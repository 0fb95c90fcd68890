"""Batched results against transformers' own, one text at a time, on tiny models of many architectures."""

import json
import random
from collections import Counter
from importlib.util import find_spec

import pytest
from support.command import require

from ais_bench.benchmark.core.replies import Request
from ais_bench.benchmark.grading.reasoning import split_reasoning
from ais_bench.benchmark.models import HuggingFaceBaseModel, HuggingFaceCausalLM, HuggingFacewithChatTemplate
from ais_bench.benchmark.models.engine.faults import Cause
from ais_bench.benchmark.models.local.messages import Answer, Ask, Notice

if not find_spec("torch"):
    pytest.skip("the `hf` extra is not installed", allow_module_level=True)

import torch
from support import tiny
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import BertConfig, PreTrainedTokenizerFast, T5Config

from ais_bench.benchmark.errors import ConfigError, RunError
from ais_bench.benchmark.models.local.jobs import LikelihoodJob
from ais_bench.benchmark.models.local.likelihood import summed_log_probabilities
from ais_bench.benchmark.models.local.loading import assemble, load, replica_devices
from ais_bench.benchmark.models.local.packed import MODEL_TYPES, PackedEngine
from ais_bench.benchmark.models.local.scheduler import Scheduler

MIXED = dict(sliding_window=9, layer_types=["sliding_attention", "full_attention"])
PACKED = {
    "gemma3_text": MIXED,
    "gpt2": dict(head_dim=..., num_key_value_heads=...),
    "gpt_neox": dict(head_dim=..., num_key_value_heads=...),
    "mistral": dict(sliding_window=9),
    "mixtral": dict(sliding_window=9, num_local_experts=3),
    "phi3": dict(sliding_window=9),
    "qwen2": dict(use_sliding_window=True, **MIXED),
    "qwen3": dict(use_sliding_window=True, **MIXED),
    "qwen3_moe": dict(use_sliding_window=True, sliding_window=9, num_experts=8, moe_intermediate_size=16),
    "smollm3": dict(use_sliding_window=True, no_rope_layer_interval=2, **MIXED),
    "starcoder2": dict(sliding_window=9),
}
LONG_ROPE = dict(rope_type="longrope", rope_theta=100.0, factor=4.0, original_max_position_embeddings=80)
LONG_ROPE |= dict(short_factor=[1.0] * 4, long_factor=[3.0] * 4)
LINEAR = dict(linear_key_head_dim=8, linear_value_head_dim=8, linear_num_key_heads=2, linear_num_value_heads=2)
PADDED = {
    "bloom": dict(head_dim=..., num_key_value_heads=...),  # ALiBi
    "gemma2": MIXED,  # capped attention scores
    "lfm2": dict(layer_types=["conv", "full_attention"]),
    "mamba": dict(state_size=4),
    "rwkv": dict(attention_hidden_size=32, context_length=512),  # takes in padding, whatever the mask says
    "llama": dict(rope_parameters=LONG_ROPE),
    "qwen3_next": dict(layer_types=["linear_attention", "full_attention"], mlp_only_layers=[0, 1], **LINEAR),
}


class Replica:
    """What runs in a replica's process, without the process."""

    def __init__(self, weights, kind=HuggingFaceBaseModel, batch_size=4, **keys):
        self.model, self.sent = kind(path="tiny", **keys), []
        self.codec, self.engine = assemble(self.model.settings, tiny.tokenizer(), weights)
        self.engine.pass_tokens, self.engine.block = 70, 16  # so that short texts cross both
        self.scheduler = Scheduler(self.codec, self.engine, batch_size, self.sent.append)

    def __call__(self, *requests):
        self.sent.clear()
        for number, request in enumerate(requests):
            self.scheduler.accept(Ask(number, request, self.model.sampling(request.repeat).get("seed")))
            if number % 3 == 2:  # some arrive while others are under way
                self.scheduler.advance()
        while self.scheduler.busy:
            self.scheduler.advance()
        answers = sorted((sent for sent in self.sent if isinstance(sent, Answer)), key=lambda answer: answer.number)
        assert [answer.number for answer in answers] == list(range(len(requests)))
        return [answer.outcome for answer in answers]


def prompts(count, seed=0):
    """Two families with a long shared start, as subjects with their examples have, and some strays."""
    dice = random.Random(seed)

    def words(length):
        return "".join(dice.choices("abcdefg", k=length))

    starts = [words(40), words(90), ""]
    return [starts[3 * number // count] + words(dice.randint(1, 20)) for number in range(count)]


def workload(count=6, seed=0):
    texts = prompts(count, seed)
    asked = [Request(text, max_out_len=3 + 5 * number % 11) for number, text in enumerate(texts)]
    asked += [Request(text, continuations=("A", "B", " no", " not so")) for text in texts[::2]]
    return [*asked, Request("", continuations=(texts[0] + "x", texts[0], texts[1], "z"))]


def expected(weights, request, **options):
    if request.continuations:
        scores = [tiny.loglikelihood(weights, request.prompt, text) for text in request.continuations]
        return pytest.approx(scores, abs=1e-3)
    return split_reasoning(tiny.generated(weights, request.prompt, request.max_out_len, **options))[1]


def results(replies):
    return [[each.logprob for each in reply.likelihoods] or reply.text for reply in replies]


@pytest.mark.parametrize(
    "model_type, changes, packed",
    [(name, PACKED.get(name, {}), True) for name in sorted(MODEL_TYPES)] + [(*kind, False) for kind in PADDED.items()],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_architecture_gives_transformers_own_results(model_type, changes, packed):
    weights, requests = tiny.model(model_type, **changes), workload()
    wanted = [expected(weights, request) for request in requests]
    replica = Replica(weights)
    assert isinstance(replica.engine, PackedEngine) == packed
    if model_type in ("gemma2", "rwkv"):
        unequal = [replica.codec.job(Ask(0, Request(text, 1), None)) for text in ("abc", "abcd")]
        assert replica.engine.fitting(unequal) == {"gemma2": 2, "rwkv": 1}[model_type]
    assert results(replica(*requests)) == wanted


@pytest.mark.parametrize("seed", range(3))
def test_rows_join_and_leave_in_any_order(seed):
    weights, requests = tiny.model("qwen2", **PACKED["qwen2"]), workload(15, seed)
    requests += [Request(requests[6].prompt, max_out_len=150), requests[0], requests[0]]
    if seed:
        random.Random(seed).shuffle(requests)
    wanted = [expected(weights, request) for request in requests]
    assert results(Replica(weights, batch_size=3 + 2 * seed)(*requests)) == wanted


def test_a_pass_with_no_token_to_score_still_answers_each_continuation():
    (reply,) = Replica(tiny.model())(Request("abc", continuations=("", "")))
    assert [each.logprob for each in reply.likelihoods] == [0, 0]


def test_a_long_option_over_a_large_vocabulary_does_not_drift_from_log_softmax():
    logits = 3 * torch.randn(200, 50_000, generator=torch.Generator().manual_seed(0))
    logits[:, 0] = 20
    found = summed_log_probabilities([LikelihoodJob(0, [[0] * 201], 1)], logits, [range(200)])
    assert found == [[pytest.approx(logits.log_softmax(-1)[:, 0].sum().item(), abs=1e-4)]]


def test_half_precision_stays_near_full_precision():
    requests = workload()
    full = Replica(tiny.model(initializer_range=0.1))(*requests)
    half = Replica(tiny.model(initializer_range=0.1).half())(*requests)
    assert results(half)[:6] == results(full)[:6]
    assert results(half)[6:] == [pytest.approx(scores, abs=0.05) for scores in results(full)[6:]]


def passes(weights):
    """The tokens fed and the logits taken in each pass of the model."""
    seen = []
    weights.register_forward_hook(
        lambda _, __, inputs, output: seen.append((inputs["input_ids"].numel(), output.logits.shape[:2].numel())),
        with_kwargs=True,
    )
    return seen


def test_shared_tokens_are_computed_once_and_logits_only_where_needed():
    seen = passes(weights := tiny.model())
    Replica(weights)(*(Request("x" * 200 + letter * 10, continuations=tuple("ABCD")) for letter in "abcdefghijkl"))
    assert sum(fed for fed, _ in seen) == 200 + 12 * 10
    assert sum(taken for _, taken in seen) <= 12 + 2  # the long start goes in as two pieces first


def test_a_finished_row_is_answered_at_once_and_leaves_the_batch():
    seen = passes(weights := tiny.model())
    replica = Replica(weights, generation_kwargs=dict(ignore_eos=True))
    replica(Request("aa", max_out_len=30), Request("bb", max_out_len=2), Request("cc", max_out_len=3))
    assert [answer.number for answer in replica.sent] == [1, 2, 0]
    assert sum(taken for _, taken in seen) == 30 + 2 + 3


@pytest.mark.parametrize("model_type", ["llama", "gemma2"])
def test_a_seeded_sample_does_not_depend_on_its_batch(model_type):
    def texts(requests, batch_size, **sampling):
        replica = Replica(
            tiny.model(model_type), batch_size=batch_size, generation_kwargs=dict(sampling, do_sample=True)
        )
        return results(replica(*requests))

    requests = [Request(text, max_out_len=12, repeat=repeat) for text in prompts(3) for repeat in range(3)]
    together = texts(requests, 8, temperature=2, seed=1)
    assert len(set(together)) == len(requests)
    assert texts(requests[::-1], 1, temperature=2, seed=1) == together[::-1]
    assert not set(texts(requests, 8, temperature=2, seed=2)) & set(together)
    assert len(set(texts(requests[:1] * 3, 8, temperature=2))) == 3


def test_do_sample_false_is_greedy_at_any_temperature():
    weights = tiny.model()
    wanted = tiny.generated(weights, "abc", 12)
    assert results(Replica(weights, generation_kwargs=dict(temperature=5, do_sample=False))(Request("abc", 12))) == [
        wanted
    ]


def test_samples_follow_the_models_distribution():
    weights = tiny.model()
    top = (weights(tiny.tokenizer()("abc", return_tensors="pt").input_ids).logits[0, -1] / 0.7).topk(3)
    replica = Replica(weights, batch_size=64, generation_kwargs=dict(do_sample=True, temperature=0.7, top_k=3, seed=0))
    drawn, extend = Counter(), replica.codec.extend
    replica.codec.extend = lambda row, token: (drawn.update([token]), extend(row, token))
    replica(*(Request("abc", max_out_len=1, repeat=repeat) for repeat in range(600)))
    assert set(drawn) == set(top.indices.tolist())
    shares = [drawn[token] / 600 for token in top.indices.tolist()]
    assert shares == pytest.approx(top.values.softmax(0).tolist(), abs=0.06)


@pytest.mark.parametrize(
    "options",
    [
        dict(repetition_penalty=1.8),
        dict(eos_token_id=list(range(120)), min_new_tokens=3),
        dict(num_beams=3),
        dict(no_repeat_ngram_size=1),
    ],
    ids=str,
)
@pytest.mark.parametrize("model_type", ["llama", "gemma2"])
def test_generation_values_mean_what_they_do_in_transformers(model_type, options):
    weights, texts = tiny.model(model_type, initializer_range=0.1), prompts(3)
    ids = [tiny.tokenizer()(text, return_tensors="pt").input_ids for text in texts]
    wanted = [weights.generate(row, max_new_tokens=20, **options)[0].tolist() for row in ids]
    replica, rows = Replica(weights, generation_kwargs=options), {}
    generated = replica.codec.generated
    replica.codec.generated = lambda row: generated(rows.setdefault(row.number, row))
    replica(*(Request(text, max_out_len=20) for text in texts))
    assert [rows[number].tokens for number in range(3)] == wanted


@pytest.mark.parametrize("model_type", ["llama", "gemma2"])
def test_the_batch_is_halved_when_memory_runs_out(model_type):
    weights, requests = tiny.model(model_type), workload(9)
    wanted, steps = [expected(weights, request) for request in requests], []

    def run_short(_, __, inputs):
        is_step_of_several_rows = 1 < inputs["input_ids"].numel() <= 8
        steps.extend([None] * is_step_of_several_rows)
        if (is_step_of_several_rows and len(steps) == 2) or tiny.END + 1 in inputs["input_ids"][:, 1:]:
            torch.empty(2**60)

    replica = Replica(weights, batch_size=8)
    weights.register_forward_pre_hook(run_short, with_kwargs=True)
    *replies, too_large = replica(*requests, Request("z<turn>z", max_out_len=2))
    assert results(replies) == wanted
    assert too_large.cause is Cause.OVERSIZE
    assert any(isinstance(sent, Notice) and "out of memory" in sent.message for sent in replica.sent)


def test_logits_that_are_not_numbers_are_never_an_answer():
    weights = tiny.model()
    weights.lm_head.weight.data[5] = torch.nan
    assert "dtype" in Replica(weights)(Request("a", continuations=("b", "c")))[0].message
    with pytest.raises(RunError, match="dtype"):
        Replica(weights)(Request("a", max_out_len=2))


@pytest.mark.parametrize("kind", ["lora", "prompt"])
def test_an_adapter_is_applied(kind):
    require(find_spec("peft"), "peft is not installed")
    import peft

    config = peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False)
    if kind == "prompt":
        config = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3)
    weights, requests = peft.get_peft_model(tiny.model(), config).eval(), workload()
    wanted = [expected(weights, request) for request in requests]
    assert results(Replica(weights)(*requests)) == wanted
    assert results(Replica(tiny.model())(*requests)) != wanted


def said(text, prompt="q", kind=HuggingFacewithChatTemplate, stop=(), limit=200, **keys):
    """The reply of a model that would say `text`."""
    codec = Replica(tiny.model(), kind, **keys).codec
    row = codec.job(Ask(0, Request(prompt, limit, stop), None))
    for token in tiny.tokenizer().encode(text + "<end>"):
        if not row.finish_reason:
            codec.extend(row, token)
    reply = codec.generated(row)
    return reply.reasoning, reply.text, reply.finish_reason, reply.usage.output_tokens


def test_stop_words_end_the_answer_and_never_the_reasoning():
    assert said("one\nQ: two", stop=("\nQ:",)) == ("", "one", "stop", 6)
    assert said("\n\none\ntwo", stop=("\n",)) == ("", "\n\none", "stop", 6)
    assert said("答案。再", stop_words=["。"]) == ("", "答案", "stop", 9)
    assert said("one<turn>two", stop_words=["<turn>"]) == ("", "one", "stop", 4)
    assert said("one.two", generation_kwargs=dict(stop_strings=".")) == ("", "one", "stop", 4)
    assert said("one.two", kind=HuggingFaceCausalLM, end_str=".") == ("", "one", "stop", 4)
    assert said("<think>a\nb\n</think>\nc\nd", stop=("\n",)) == ("a\nb\n", "c", "stop", 9)
    opened = dict(chat_template_kwargs=dict(opening="<think>\nWell,"))
    assert said("a.b", "What is <think>", stop_words=["."]) == ("", "a", "stop", 2)
    assert said("a.b", "Q\n<think>\n", HuggingFaceBaseModel, stop_words=["."]) == ("a.b", "", "stop", 4)
    assert said("a.b</think>c.d", stop_words=["."], **opened) == ("a.b", "c", "stop", 6)
    assert said("a.b.c.d", stop_words=["."], limit=5, **opened) == ("a.b.c", "", "length", 5)


@pytest.mark.parametrize(
    "special, reply",
    [
        (["[THINK]", "[/THINK]"], "[THINK]a.b[/THINK]c.d"),
        (["<|channel>", "<channel|>"], "<|channel>thoughta.b<channel|>c.d"),
        (["<|channel|>", "<|message|>"], "<|channel|>analysis<|message|>a.b<turn><|channel|>final<|message|>c.d"),
    ],
)
def test_reasoning_between_special_tokens_is_kept_apart(monkeypatch, special, reply):
    tokenizer = tiny.tokenizer.__wrapped__()
    tokenizer.add_tokens(special, special_tokens=True)
    monkeypatch.setattr(tiny, "tokenizer", lambda: tokenizer)
    assert said(reply, stop=(".",))[:3] == ("a.b", "c", "stop")


def test_a_completion_keeps_the_space_that_sentencepiece_would_drop(monkeypatch):
    core = Tokenizer(models.WordLevel({"▁def": 0, "▁pass": 1}, "▁def"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    monkeypatch.setattr(tiny, "tokenizer", lambda: PreTrainedTokenizerFast(tokenizer_object=core))
    assert said("pass ", "def", HuggingFaceBaseModel, limit=1)[1] == " pass"


@pytest.mark.parametrize("model_type", ["llama", "gemma2"])
def test_ignore_eos_goes_on_past_the_end_token(model_type):
    weights = tiny.model(model_type)
    wanted = [tiny.generated(weights, text, 6) for text in ("abc", "abcde")]
    weights.generation_config.eos_token_id = list(range(260))
    replica = Replica(weights, generation_kwargs=dict(ignore_eos=True, eos_token_id=tiny.END))
    assert results(replica(Request("abc", 6), Request("abcde", 6))) == wanted
    assert Replica(tiny.model(model_type, eos_token_id=list(range(260))))(Request("abc", 6))[0].usage.output_tokens == 1


def test_min_out_len_holds_back_the_end_token():
    weights = tiny.model(eos_token_id=list(range(1, 260)))
    assert [Replica(weights, min_out_len=n)(Request("abc", 4))[0].usage.output_tokens for n in (None, 4)] == [1, 4]


def test_a_long_prompt_is_rejected_unless_truncation_is_asked_for():
    weights, long = tiny.model(), "a" * 10 + "b" * 40 + "c" * 10
    asked = Request(long, max_out_len=10), Request(long, continuations=("x", "y")), Request("a" * 27, max_out_len=9)
    wanted = tiny.generated(weights, "a" * 10 + "c" * 10, 10), tiny.loglikelihood(weights, long[:15] + long[45:], "x")
    *refused, filled = Replica(weights, max_seq_len=30)(*asked)
    assert [fault.cause for fault in refused] == [Cause.CONTEXT_LENGTH] * 2
    assert (filled.usage.output_tokens, filled.finish_reason) == (3, "length")
    reply, scored, _ = Replica(weights, max_seq_len=30, drop_middle=True)(*asked)
    assert (reply.text, reply.notes) == (wanted[0], {"dropped_tokens": 40})
    assert scored.likelihoods[0].logprob == pytest.approx(wanted[1], abs=1e-3)


@pytest.mark.parametrize(
    "keys, gpus, devices",
    [
        ({}, 0, [["cpu"]]),
        ({}, 3, [[0], [1], [2]]),
        (dict(model_kwargs=dict(device_map="auto")), 2, [[0], [1]]),
        (dict(run_cfg=dict(num_gpus=2)), 5, [[0, 1], [2, 3]]),
        (dict(run_cfg=dict(num_gpus=0)), 2, [["cpu"]]),
        (dict(device="auto"), 2, [[0], [1]]),
        (dict(device=[1, "cpu"]), 2, [[1], ["cpu"]]),
        (dict(device="cuda:1"), 2, [["cuda:1"]]),
        (dict(model_kwargs=dict(device_map="balanced")), 2, [[]]),
    ],
)
def test_each_group_of_gpus_gets_a_replica(keys, gpus, devices):
    assert replica_devices(HuggingFaceBaseModel("m", **keys).settings, "cuda" if gpus else None, gpus) == devices


def test_no_index_is_a_tensor_that_accelerate_would_move_to_the_wrong_gpu():
    weights, tensors = tiny.model(), set()
    weights.register_forward_pre_hook(
        lambda _, __, inputs: tensors.update(name for name in inputs if torch.is_tensor(inputs[name])), with_kwargs=True
    )
    Replica(weights)(*workload(3))
    assert tensors == {"input_ids", "position_ids"}


@pytest.mark.parametrize(
    "config, keys, words",
    [
        (dict(num_hidden_layers=3), {}, "would be random"),
        (BertConfig(architectures=["BertForMaskedLM"]).to_dict(), {}, "masked language model"),
        (T5Config().to_dict(), {}, "encoder-decoder"),
        ({}, dict(path="nobody/no-such-model", model_kwargs=dict(local_files_only=True)), "not a folder here"),
        ({}, dict(tokenizer_path="nobody/none", tokenizer_kwargs=dict(local_files_only=True)), "`tokenizer_path`"),
        ({}, dict(generation_kwargs=dict(temprature=1)), "Did you mean `temperature`"),
        ({}, dict(model_kwargs=dict(use_flash_attention_2=False)), "Remove it from `model_kwargs`"),
        ({}, dict(device="cuda:99"), "no device `cuda:99`. Set `device` to one of: cpu"),
    ],
)
def test_a_model_that_cannot_be_loaded_says_why(tmp_path, config, keys, words):
    file = tiny.save(tmp_path) / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | config))
    with pytest.raises(ConfigError, match=words):
        load(HuggingFaceBaseModel(**{"path": tmp_path, "device": "cpu", **keys}).settings, 0)


def test_too_few_gpus_is_a_config_error():
    with pytest.raises(ConfigError, match="asks for 4 GPUs"):
        replica_devices(HuggingFaceBaseModel("m", run_cfg=dict(num_gpus=4)).settings, "cuda", 2)
