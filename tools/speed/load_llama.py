"""Holds a load test against the timings that a real llama-server logs for the same requests. About 20 s.

python tools/speed/load_llama.py LLAMA_SERVER MODEL.gguf TOKENIZER_FOLDER
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from statistics import mean

from load_support import load

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from real.lab import Lab
from real.servers import llama_server

TIMING = re.compile(r"(prompt )?eval time =\s*([\d.]+) ms /\s*(\d+) tokens")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("llama_server", "gguf", "tokenizer"):
        parser.add_argument(name)
    parser.add_argument("--requests", type=int, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with llama_server(Lab(options, Path(folder))) as url:
            flags = dict(path=options.tokenizer, input_len=128, output_len=48, num_prompts=options.requests)
            row = load(url, batch_size=1, generation_kwargs='{"ignore_eos": true}', **flags)["rows"][0]
        (log,) = Path(folder).glob("server*.log")
        logged = TIMING.findall(log.read_text())[-2 * options.requests :]  # without the warm-up
    if row["failed"]:
        raise SystemExit("\n".join(row["notes"]))
    read, written = ([(float(ms), int(n)) for kind, ms, n in logged if bool(kind) == side] for side in (True, False))
    ours, totals = {name: values["Average"] for name, values in row["metrics"].items()}, row["common"]
    # The server's clock for generation starts at the first token, so it spans one gap less than there are tokens.
    pairs = {
        "TTFT, ms": (ours["TTFT"], mean(ms for ms, _ in read)),
        "TPOT, ms": (ours["TPOT"], mean(ms / (tokens - 1) for ms, tokens in written)),
        "E2EL, ms": (ours["E2EL"], sum(ms for ms, _ in read + written) / len(read)),
        "output tokens": (totals["Total Generated Tokens"], sum(tokens for _, tokens in written)),
        "prompt tokens not cached": (
            totals["Total Input Tokens"] - (totals["Total Cached Tokens"] or 0),
            sum(tokens for _, tokens in read),
        ),
    }
    for name, (measured, theirs) in pairs.items():
        print(f"{name}: ours {measured:.2f}, the server's {theirs:.2f}, {measured / theirs - 1:+.2%}")


if __name__ == "__main__":
    main()
