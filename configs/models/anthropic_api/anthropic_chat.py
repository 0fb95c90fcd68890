"""Anthropic's Messages API."""

from ais_bench.benchmark.models import AnthropicChat

models = [
    dict(
        attr="service",
        type=AnthropicChat,
        abbr="anthropic-chat",
        model="",  # or --model-name
        url="",  # or ANTHROPIC_BASE_URL; else Anthropic's own
        api_key="",  # or ANTHROPIC_API_KEY
        stream=False,  # above 20,000 output tokens it streams anyway, as the service asks
        max_out_len=32000,  # in tokens, thinking included; the service requires a limit
        batch_size="auto",  # or the exact number of requests at once
        request_rate=0,  # requests a second; 0 is unpaced
        retry=2,
        generation_kwargs=dict(),  # such as thinking=dict(type="adaptive"), num_return_sequences=4
        prices=None,  # for a million tokens, such as dict(input=1.25, cached_input=0.125, output=10)
    )
]
