"""granite-4.0-350m (0.7 GB), small enough for any CPU."""

from ais_bench.benchmark.models import HuggingFacewithChatTemplate

models = [
    dict(
        attr="local",
        type=HuggingFacewithChatTemplate,
        abbr="granite-4.0-350m",
        path="ibm-granite/granite-4.0-350m",
        max_out_len=64,
    )
]
