"""Holds what a load test reports against a server whose timing and capacity are known. About 100 s.

python tools/speed/load_timing.py
"""

import argparse

from load_support import SERVER, load, verdict, yardstick

TTFT = 0.5
EVEN_ARRIVALS = ("--cfg-options", "models.traffic_cfg.burstiness=0")


def latencies(script, label, ttft_ms, tpot_percent, itl, tokens, **flags):
    with yardstick(script, ttft=TTFT, itl=itl, tokens=tokens) as url:
        row = load(url, output_len=tokens, **flags)["rows"][0]
    late = row["metrics"]["TTFT"]["Average"] - TTFT * 1000
    off = 100 * (row["metrics"]["TPOT"]["Average"] / (itl * 1000) - 1)
    of_ttft = f"limit {ttft_ms}: {verdict(abs(late) <= ttft_ms)}" if ttft_ms else "no limit"
    print(
        f"{label}: TTFT {late:+.1f} ms ({of_ttft}), "
        f"TPOT {off:+.2f}% (limit {tpot_percent}: {verdict(abs(off) <= tpot_percent)}), "
        f"{row['failed']} failed{', client-limited' if row['client_limited'] else ''}",
        flush=True,
    )


def capacity(script, axis, slots, seconds):
    ttft, itl, tokens = 0.1, 0.01, 21
    truth = slots if axis == "concurrency" else slots / (ttft + itl * (tokens - 1))
    with yardstick(script, ttft=ttft, itl=itl, tokens=tokens, slots=slots) as url:
        summary = load(url, *EVEN_ARRIVALS, slo="ttft:p99<200ms", slo_search=axis, duration=seconds, output_len=tokens)
    found = summary["capacity"][0]["level"] or 0
    print(
        f"search by {axis}, {slots} slots: {found:g} against {truth:g}, {100 * (found / truth - 1):+.1f}% "
        f"(limit 10: {verdict(abs(found / truth - 1) <= 0.1)}), in {len(summary['rows'])} steps",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=1000)
    parser.add_argument("--step-seconds", type=float, default=3)
    options = parser.parse_args()
    script, many = SERVER, options.streams
    latencies(script, "64 streams", 10, 1, 0.02, 100, batch_size=64, num_prompts=256)
    latencies(script, f"{many} streams at once", None, 2, 0.05, 100, batch_size=many, num_prompts=2 * many)
    rate = many / (TTFT + 0.05 * 99)  # keeps that many open
    latencies(script, f"{many} streams, paced", 25, 2, 0.05, 100, request_rate=rate, num_prompts=3 * many)
    for axis in ("concurrency", "rate"):
        capacity(script, axis, 24, options.step_seconds)


if __name__ == "__main__":
    main()
