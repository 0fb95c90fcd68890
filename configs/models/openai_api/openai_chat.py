"""OpenAI's chat completions."""

from ais_bench.benchmark.models import OpenAIChat

models = [
    dict(
        attr="service",
        type=OpenAIChat,
        abbr="openai-chat",
        model="",  # or --model-name
        url="",  # or OPENAI_BASE_URL; else OpenAI's own
        api_key="",  # or OPENAI_API_KEY
        stream=False,
        max_out_len=None,  # in tokens, hidden reasoning included; None leaves it to the service
        batch_size="auto",  # or the exact number of requests at once
        request_rate=0,  # requests a second; 0 is unpaced
        retry=2,
        generation_kwargs=dict(),  # such as reasoning_effort="high", num_return_sequences=4
        prices=None,  # for a million tokens, such as dict(input=1.25, cached_input=0.125, output=10)
    )
]
