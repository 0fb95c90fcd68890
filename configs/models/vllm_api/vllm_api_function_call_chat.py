"""/v1/chat/completions with the settings of AISBench's config for BFCL."""

from ais_bench.benchmark.models import VLLMCustomAPIChat

models = [
    dict(
        attr="service",
        type=VLLMCustomAPIChat,
        abbr="vllm-api-function-call-chat",
        path="",  # a tokenizer, which only load tests need
        model="",  # the served name; empty asks the server
        stream=False,
        host_ip="localhost",
        host_port=8080,
        url="",  # replaces host_ip and host_port
        api_key="",
        max_out_len=10240,
        returns_tool_calls=True,  # False has the BFCL_gen_* configs put the functions in the prompt
        batch_size="auto",  # or the exact number of requests at once
        request_rate=0,  # requests a second; 0 is unpaced
        retry=2,
        generation_kwargs=dict(temperature=0.01),
    )
]
