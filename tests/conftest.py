import json
import os
import signal

import pytest
from support.browser import chromium
from support.command import ROOT, SHARED, Bench, require
from support.server import Server

from ais_bench.benchmark import run
from ais_bench.benchmark.compat.install import install

install()  # as the command does, for the tests that load configs themselves
os.environ["HF_DATASETS_OFFLINE"] = "1"  # a test that lacks its data must not go and fetch it
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would spin
signal.signal(signal.SIGINT, signal.default_int_handler)  # in a background job, commands would inherit "ignore"


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def serve():
    """`serve(reply)` starts a server, which stops with the test."""
    servers = []

    def start(*arguments, **settings):
        servers.append(Server(*arguments, **settings))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def data():
    """The real benchmark files and recorded answers, which are not part of this repository."""
    require((SHARED / "data").is_dir(), "the benchmark files are not in ../shared/data")
    return SHARED / "data"


def pytest_addoption(parser):
    parser.addoption("--repin", action="store_true", help="write what the tests find into tests/pins")


@pytest.fixture
def pinned(request):
    """`pinned(file, key, value)` holds a value to the one in tests/pins/FILE.json. A key that is not there passes."""

    def check(file, key, value):
        path = ROOT / f"tests/pins/{file}.json"
        pins = json.loads(path.read_text()) if path.exists() else {}
        if request.config.getoption("--repin"):
            lines = [f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in sorted((pins | {key: value}).items())]
            path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        else:
            assert value == pins.get(key, value), f"{key} changed. If that is meant, see docs/contributing.md on pins."

    return check


@pytest.fixture
def score(tmp_path):
    """`score(server, name, content)` runs a file of questions. `own` holds the --custom-dataset-* options."""

    def score(server, name, content, **options):
        (tmp_path / name).write_bytes(content)
        own = {f"custom_dataset_{key}": value for key, value in options.pop("own", {}).items()}
        settings = dict(models="vllm_api_general_chat", url=server.url, batch_size=1, num_warmups=0)
        return run(custom_dataset_path=tmp_path / name, work_dir=tmp_path / "out", **settings, **own, **options)

    return score
