"""The highest token rate that each load tester measures within 5%. About 4 minutes with three peers.

python tools/speed/load_ceiling.py MODEL [aisbench=CMD] [evalscope=CMD] [aiperf=CMD] [guidellm=CMD]

MODEL is a name in the Hugging Face cache. Its tokenizer is read from there: every client runs offline.
Each try is one wave of streams that last a few seconds. It passes when all were open at once, none failed, and the
client's mean TPOT and mean E2EL are both within 5% of the server's settings. The server's TTFT is 0, so that a
client which times the role chunk is not at a loss. The rate doubles until a try fails, and is then bisected.
"""

import argparse
import csv
import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from load_support import COMMAND, SERVER, server_stats, summary_in, yardstick

STREAMS, SECONDS, PATIENCE = 256, 3, 90
CONFIG = """\
from ais_bench.benchmark.calculators import DefaultPerfMetricCalculator
from ais_bench.benchmark.datasets import SyntheticDataset
from ais_bench.benchmark.models import VLLMCustomAPIChat
from ais_bench.benchmark.openicl.icl_inferencer import GenInferencer
from ais_bench.benchmark.openicl.icl_prompt_template import PromptTemplate
from ais_bench.benchmark.openicl.icl_retriever import ZeroRetriever
from ais_bench.benchmark.summarizers import DefaultPerfSummarizer

models = [dict(attr="service", type=VLLMCustomAPIChat, abbr="m", path={tokenizer!r}, model="yardstick", stream=True,
               url={url!r}, batch_size={streams}, generation_kwargs=dict())]
lengths = dict(Input=dict(Method="uniform", Params=dict(MinValue=32, MaxValue=32)),
               Output=dict(Method="uniform", Params=dict(MinValue={tokens}, MaxValue={tokens})))
datasets = [dict(
    abbr="d", type=SyntheticDataset, config=dict(Type="string", RequestCount={streams}, StringConfig=lengths),
    reader_cfg=dict(input_columns=["question", "max_out_len"], output_column="answer"),
    infer_cfg=dict(prompt_template=dict(type=PromptTemplate, template="{{question}}"),
                   retriever=dict(type=ZeroRetriever), inferencer=dict(type=GenInferencer)))]
summarizer = dict(attr="performance", type=DefaultPerfSummarizer, calculator=dict(type=DefaultPerfMetricCalculator))
"""


def arguments(client, folder, url, tokens, tokenizer):
    if client == "evalscope":
        (folder / "prompts.txt").write_text("".join(f"prompt {n} " + "word " * 30 + "\n" for n in range(STREAMS)))
        return (
            f"perf --model yardstick --api openai --url {url}/v1/chat/completions --no-test-connection --stream "
            f"--dataset line_by_line --dataset-path prompts.txt --parallel {STREAMS} --number {STREAMS} "
            f"--max-tokens {tokens} --outputs-dir out"
        ).split()
    if client == "aiperf":
        return [
            *f"profile --model yardstick --url {url} --endpoint-type chat --streaming --concurrency {STREAMS}".split(),
            *f"--request-count {STREAMS} --isl 32 --osl {tokens} --use-server-token-count --artifact-dir out".split(),
            *("--no-gpu-telemetry", "--no-server-metrics", "--ui", "none", "--tokenizer", tokenizer),
        ]
    cached = str(Path(try_to_load_from_cache(tokenizer, "tokenizer.json")).parent)
    if client == "guidellm":
        return (
            f"run --backend kind=openai_http,target={url},model=yardstick --profile kind=concurrent,streams={STREAMS} "
            f"--constraint kind=max_requests,count={STREAMS} --tokenizer kind=hf_auto,model={cached} "
            f"--data kind=synthetic_text,prompt_tokens=32,output_tokens={tokens} "
            "--output kind=json,path=out/guidellm.json --disable-progress"
        ).split()
    (folder / "config.py").write_text(CONFIG.format(tokenizer=cached, url=url, streams=STREAMS, tokens=tokens))
    return ["config.py", "-m", "perf", "-w", "out", "--num-warmups", "0"]


def reported(client, out):
    """The client's own mean TPOT and mean E2EL, in milliseconds."""
    if client == "ours":
        metrics = summary_in(out)["rows"][0]["metrics"]
        return metrics["TPOT"]["Average"], metrics["E2EL"]["Average"]
    if client == "aiperf":
        figures = json.loads(next(out.rglob("profile_export_aiperf.json")).read_text())
        return figures["inter_token_latency"]["avg"], figures["request_latency"]["avg"]
    if client == "guidellm":
        metrics = json.loads(next(out.rglob("guidellm.json")).read_text())["benchmarks"][0]["metrics"]
        tpot, e2el = (metrics[name]["successful"]["mean"] for name in ("inter_token_latency_ms", "request_latency"))
        return tpot, e2el * 1000
    if client == "evalscope":
        figures = json.loads(next(out.rglob("benchmark_summary.json")).read_text())
        return figures["Avg TPOT (ms)"], figures["Avg Latency (s)"] * 1000
    with next(out.rglob("d.csv")).open() as file:
        mean = {row[0]: float(row[2].split()[0]) for row in list(csv.reader(file))[1:]}
    # Its TPOT is rounded to 0.1 ms, which is too coarse here.
    return (mean["E2EL"] - mean["TTFT"]) / (mean["OutputTokens"] - 1), mean["E2EL"]


def measures(client, command, rate, options):
    itl = STREAMS / rate
    tokens = round(SECONDS / itl) + 1
    with tempfile.TemporaryDirectory() as name, yardstick(SERVER, itl=itl, tokens=tokens) as url:
        folder = Path(name)
        words = [os.path.abspath(command), *arguments(client, folder, url, tokens, options.tokenizer)]
        with (folder / "log").open("w") as log:
            settings = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "start_new_session": True}
            process = subprocess.Popen(words, cwd=folder, env=os.environ | {"HF_HUB_OFFLINE": "1"}, **settings)
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if process.wait() == -signal.SIGKILL:
                print(f"  {client} at {rate:,.0f} token/s: no result in {PATIENCE} s", flush=True)
                return False
        try:
            tpot, e2el = reported(client, folder / "out")
        except StopIteration:
            raise SystemExit(f"{client} wrote no report:\n{(folder / 'log').read_text()[-3000:]}") from None
        seen = server_stats(url)
    errors = tpot / (1000 * itl) - 1, e2el / (1000 * itl * (tokens - 1)) - 1
    print(
        f"  {client} at {rate:,.0f} token/s: TPOT {errors[0]:+.1%}, E2EL {errors[1]:+.1%}, "
        f"{seen['peak_in_flight']} open at once, {seen['completed']} answered",
        flush=True,
    )
    return max(map(abs, errors)) <= 0.05 and seen["peak_in_flight"] == seen["completed"] == STREAMS


def ceiling(client, command, rate, tries, options):
    """The highest rate that passed, and the lowest that failed."""
    passed = failed = None
    for _ in range(tries):
        if measures(client, command, rate, options):
            passed = rate
        else:
            failed = rate
        rate = (passed * failed) ** 0.5 if passed and failed else rate * 2 if passed else rate / 2
    return passed, failed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tokenizer")
    parser.add_argument("peers", nargs="*", metavar="PEER=COMMAND")
    parser.add_argument("--tries", type=int, default=4, help="for each peer; ours, which is quick, gets twice as many")
    parser.add_argument("--start", type=float, default=20_000, help="the first token rate")
    options = parser.parse_intermixed_args()
    found = {"ours": ceiling("ours", COMMAND, options.start, 2 * options.tries, options)}
    for client, command in (peer.split("=", 1) for peer in options.peers):
        found[client] = ceiling(client, command, options.start, options.tries, options)
    ours = found["ours"][0] or 0
    for client, (passed, failed) in found.items():
        shown = [f"{rate:,.0f} token/s" if rate else "none" for rate in (passed, failed)]
        line = f"{client}: passed {shown[0]}, failed {shown[1]}"
        if client != "ours":
            line += f"; ours is {ours / passed:.1f}x its best pass" if passed else ""
            line += f"; ours is {ours / failed:.1f}x its lowest failure" if failed else ""
        print(line)


if __name__ == "__main__":
    main()
