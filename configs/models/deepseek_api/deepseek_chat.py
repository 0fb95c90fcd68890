"""DeepSeek's hosted API."""

from ais_bench.benchmark.models import DeepSeekChat

models = [
    dict(
        attr="service",
        type=DeepSeekChat,
        abbr="deepseek-chat",
        model="deepseek-flash",
        url="",  # or DEEPSEEK_BASE_URL; else DeepSeek's own
        api_key="",  # or DEEPSEEK_API_KEY
        stream=False,
        max_out_len=None,  # in tokens; None leaves it to the service
        batch_size="auto",  # or the exact number of requests at once
        request_rate=0,  # requests a second; 0 is unpaced
        retry=2,
        generation_kwargs=dict(),  # such as thinking=dict(type="disabled"), num_return_sequences=4
        prices=None,  # for a million tokens, such as dict(input=1.25, cached_input=0.125, output=10)
    )
]
