"""Installs benchmark/ as ais_bench.benchmark and configs/ as ais_bench.benchmark.configs."""

from pathlib import Path

from setuptools import find_namespace_packages, setup

ROOT = Path(__file__).parent
FOLDERS = {"ais_bench.benchmark": "benchmark", "ais_bench.benchmark.configs": "configs"}


def requirements(name: str) -> list[str]:
    lines = (ROOT / "requirements" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def packages() -> list[str]:
    found = list(FOLDERS)
    for package, folder in FOLDERS.items():
        inner = find_namespace_packages(folder, exclude=["*__pycache__"])
        found += [f"{package}.{name}" for name in inner]
    return found


setup(
    name="ais_bench",
    version="0.1.0",
    description="Accuracy and serving-performance evaluation of large language models",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.10",
    packages=packages(),
    package_dir=FOLDERS,
    package_data={"": ["py.typed", "*.jsonl", "*.json", "*.txt", "*.html", "*.css", "*.js"]},
    install_requires=requirements("base"),
    extras_require={name: requirements(name) for name in ("hf", "ray", "text", "lm-eval", "modelscope", "mcp", "dev")},
    entry_points={"console_scripts": ["ais_bench = ais_bench.benchmark.cli.main:main"]},
)
