"""What a newcomer meets first: the help, the list, and a command with nothing but an address."""

import subprocess

from support.command import ROOT

from ais_bench.benchmark.datasets import cards


def test_help_opens_with_examples_and_the_main_flags(bench):
    opening = "\n".join(bench("--help").stdout.splitlines()[:45])
    assert all(text in opening for text in ("examples:", "--url URL", "--datasets NAME", "--reuse [STAMP]"))
    assert "--cfg-options" not in opening and "--cfg-options" in bench("--help").stdout


def test_the_list_has_a_line_for_each_benchmark_and_the_rest_on_request(bench):
    names = {line.split()[0] for line in bench("--list").stdout.splitlines() if line.startswith("  ")}
    assert {card.configs[0] if card.configs else card.folder for card in cards().values()} - names <= {"gpqa_main"}
    assert "demo" in names and "gpqa_gen_0_shot_str" not in names
    assert all(text in bench("--list", "gpqa").stdout for text in ("gpqa_gen_0_shot_str", "Licence: CC BY 4.0"))


def test_an_address_alone_means_the_chat_config(bench, serve):
    server = serve()
    assert bench("--url", server.url, "--datasets", "demo").row("demo")["samples"] == 24
    assert {asked.request.path for asked in server.asked} == {"/v1/chat/completions"}
    assert bench("--reuse").status == 0 and len(server.asked) == 24
    bench("--url", server.url, "--mode", "perf", "--datasets", "synthetic_gen", "--num-prompts", 2)
    assert server.bodies[-1]["stream"]


def test_bash_completes_flags_names_and_paths(bench):
    script = bench.write("complete.sh", bench("--completion", "bash").stdout)
    bench.write("rows/mine.csv", "")
    for typed, completed in {
        "--dry": "--dry-run",
        "--datasets gpqa gpqa_ext": "gpqa_extended",
        "--recipe glm_5_": "glm_5_2",
        "--custom-dataset-path rows/m": "rows/mine.csv",
        "--work-dir ro": "rows",
        "comp": "complete.sh",
    }.items():
        ask = f'COMP_WORDS=(ais_bench {typed}); COMP_CWORD={len(typed.split())}; _shtab_ais_bench; echo "$COMPREPLY"'
        shell = subprocess.run(["bash", "-c", f". {script}; {ask}"], cwd=bench.folder, capture_output=True, text=True)
        assert shell.stdout == f"{completed}\n"


def test_an_aisbench_name_with_another_prompt_says_so_once(bench, data):
    words = ("--url", "http://127.0.0.1:1", "--data-dir", data, "--dry-run")
    run = bench("--datasets", "gsm8k_gen_0_shot_cot_str", "gpqa_gen_0_shot_str", *words)
    assert run.stderr.count("--config-dir") == 1 and "gsm8k_gen_0_shot_cot_str, gpqa_gen_0_shot_str:" in run.stderr
    assert "--config-dir" not in bench("--datasets", "gsm8k", "gpqa_gen_0_shot_cot_chat_prompt", *words).stderr
    imported = "from ais_bench.benchmark.configs.datasets.gsm8k.gsm8k_gen import gsm8k_datasets as datasets"
    assert "gsm8k_gen: our prompt" in bench(bench.write("c.py", imported), *words).stderr
    shipped = {path.stem for path in ROOT.glob("configs/datasets/*/*.py")}
    assert len(shipped.intersection((ROOT / "benchmark/compat/reworded.txt").read_text().split())) > 50
