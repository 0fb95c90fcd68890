"""Joins the cluster at RAY_ADDRESS, or starts one that talks to nothing but this machine."""

from __future__ import annotations

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from unittest.mock import patch
from urllib.parse import urlsplit

from ...core.errors import ConfigError, missing_extra

_LOOPBACK = ("127.", "localhost")
_PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name it works everywhere: bind to loopback, and do not look for a route to the internet.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
_ONE_ATTEMPT = {"RAY_gcs_server_port_wait_time_s": "1"}  # at joining; Ray would make twenty, of 40 s each
_CONNECT_SECONDS = 10
_NO_TPU = {"TPU": 0}  # Ray asks the cloud's metadata address about any TPU that it finds


@contextmanager
def loopback_only() -> Iterator[None]:
    """For Ray nodes that are started inside the block."""
    with patch.dict(os.environ, _PRIVATE):
        from ray._private import node, ray_constants

        # Ray's API server probes cloud metadata addresses even with the dashboard and usage reports
        # off. No setting prevents that, and we need nothing of it, so it is not started.
        with patch.object(node.Node, "start_api_server"), patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False):
            yield


@contextmanager
def session() -> Iterator[None]:
    """A session that the calling program has opened is used, and left open."""
    if not find_spec("ray"):
        raise missing_extra("--runner ray", "ray", least_python="3.11")
    import ray

    if ray.is_initialized():
        yield
        return
    on_terminate = signal.getsignal(signal.SIGTERM)
    # For a lost node, Ray would print pages of its log among the scores.
    with patch.object(ray._private.worker, "_worker_logs_enabled", False):
        try:
            _connect(os.environ.get("RAY_ADDRESS", "").strip() or "local")
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_terminate)  # Ray's handler would skip our clean-up
            yield
        finally:
            ray.shutdown()


def _connect(address: str) -> None:
    import ray

    quiet = {"logging_level": "error", "log_to_driver": False}
    try:
        if address == "local":
            with loopback_only():
                ray.init(address, include_dashboard=False, resources=_NO_TPU, **quiet)
        else:
            if address != "auto":
                _knock(address)
            privacy = loopback_only() if address.startswith(_LOOPBACK) else nullcontext()
            with privacy, patch.dict(os.environ, _ONE_ATTEMPT | dict(os.environ)):
                ray.init(address, **quiet)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        fix = "Check RAY_ADDRESS, or unset it to start a local cluster."
        raise ConfigError(f"Cannot join Ray at `{address}`: {str(error).strip().rstrip('.')}. {fix}") from None


def _knock(address: str) -> None:
    """Ray itself takes long to give up on a wrong address."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if parts.scheme not in ("", "ray") or not (parts.hostname and parts.port):
        raise ValueError("write it as HOST:PORT, with the port of `ray start --head`, which is usually 6379")
    socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
