"""Google's Gemini, through its OpenAI-compatible endpoint."""

from ais_bench.benchmark.models import GeminiChat

models = [
    dict(
        attr="service",
        type=GeminiChat,
        abbr="gemini-chat",
        model="",  # or --model-name
        url="",  # or GEMINI_BASE_URL; else Google's own
        api_key="",  # or GEMINI_API_KEY
        stream=False,
        max_out_len=None,  # in tokens, hidden reasoning included; None leaves it to the service
        batch_size="auto",  # or the exact number of requests at once
        request_rate=0,  # requests a second; 0 is unpaced
        retry=2,
        generation_kwargs=dict(),  # such as reasoning_effort="high", num_return_sequences=4
        prices=None,  # for a million tokens, such as dict(input=1.25, cached_input=0.125, output=10)
    )
]
