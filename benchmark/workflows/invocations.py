"""A run folder's memory: what each invocation was, and what has changed since."""

from __future__ import annotations

import json
import os
import platform
import sys
from collections import Counter
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from .. import __version__
from ..config.describe import as_data, as_python, digest
from ..config.load import Config
from ..config.options import Options, flag_name
from ..config.options.run import LATEST
from ..core.errors import ConfigError
from ..core.filenames import storable
from ..core.redaction import HIDDEN, log
from ..models.entry import ModelEntry
from ..store.folder import RunFolder, write_text
from ..store.manifest import Invocation, Manifest, PairRecord
from ..tasks.job import Job
from .relocation import relocated

_SELECTORS = ("config", "recipe", "models", "datasets", "custom_dataset_path")
_OF_ONE_INVOCATION = (
    "mode",
    "reuse",
    "work_dir",
    "dry_run",
    "debug",
    "resend_rejected",
    "runner",
    "no_sandbox",
    "tag",
    "junit",
)
_OF_THE_CONNECTION = ("url", "host_ip", "host_port", "api_key", "batch_size", "request_rate", "retry")
_OF_ASKING, _NOT_ASKING = ("generation_kwargs", "max_out_len"), ("eval", "judge")
_ADDED_TO = ("cfg_options", "generation_kwargs")  # dicts, whose earlier keys stay
_PATHS = ("config", "config_dir", "data_dir", "custom_dataset_path", "custom_dataset_meta_path")
_LIBRARIES = ("aiohttp", "mmengine", "msgspec", "numpy", "datasets", "ray")
_OF_WEIGHTS = ("torch", "transformers", "peft")


def run_to_reuse(work_dir: Path, name: str) -> RunFolder:
    """Checks are passed over. So is a last run with no answers that only repeated the command of one that has some."""
    folder = RunFolder.find(work_dir, name)
    runs = [run for run in RunFolder.newest_first(work_dir) if not run.is_check] if name == LATEST else []
    folder = runs[0] if runs else folder
    if folder.is_check:
        raise ConfigError(f"{folder.root} is a check. To finish it, add --mode check.")
    if name == LATEST and not folder.has_answers and (command := _asked_for(folder)):
        for earlier in runs:
            if _asked_for(earlier) != command:
                break
            if earlier.has_answers:
                return earlier
    return folder


def _asked_for(folder: RunFolder) -> dict[str, Any]:
    invocations = Manifest.read(folder).invocations
    given = invocations[-1].options if invocations else {}
    return {name: value for name, value in given.items() if name not in (*_OF_ONE_INVOCATION, *_OF_THE_CONNECTION)}


def with_recorded_options(options: Options, manifest: Manifest, asks: bool, folder: RunFolder) -> Options:
    """`--reuse` alone repeats the last command. So do the modes that ask nothing, for the same configs."""
    if not manifest.invocations:
        return options
    last, given = manifest.invocations[-1], options.given()
    if asks:
        _check_servers(given, last.options)
    selectors = [name for name in _SELECTORS if name in given]
    if selectors and (asks or any(storable(given[name]) != last.options.get(name) for name in selectors)):
        return options
    inherited: dict[str, Any] = {}
    for name, value in _recorded(manifest).items():
        if name in given and name in _ADDED_TO:
            value = {key: item for key, item in value.items() if key not in given[name]}
        elif name in given or name in _OF_ONE_INVOCATION or not hasattr(options, name):
            continue
        if name == "max_cost" and last.reached_max_cost:
            if asks:
                log.warning("This run had stopped at --max-cost %g. It now goes on with no limit.", value)
            continue
        if HIDDEN not in json.dumps(value):
            inherited[name] = relocated(value, last, folder.root) if name in _PATHS else value
        elif asks and not name.endswith("api_key"):
            raise ConfigError(f"{flag_name(name)} held a secret, which was not recorded. Give it again.")
    if "url" in inherited and (host := next((name for name in ("host_ip", "host_port") if name in given), None)):
        raise ConfigError(f"This run was given --url, which outranks {flag_name(host)}. Give the new address as --url.")
    if "url" in given:  # which is the whole address
        inherited = {name: value for name, value in inherited.items() if name not in ("host_ip", "host_port")}
    for name in _ADDED_TO:
        if name in given and name in inherited:
            inherited[name] |= getattr(options, name)
    return replace(options, **inherited)


def _check_servers(given: dict[str, Any], before: dict[str, Any]) -> None:
    """With several servers, neither the answers nor the key of one may go to another."""
    if not isinstance(earlier := before.get("url"), list):
        return
    urls = given.get("url", earlier)
    if urls != earlier and sorted(urls) == sorted(earlier):
        raise ConfigError(f"This run has its servers in another order. Give --url {' '.join(earlier)}.")
    if "api_key" in before and "api_key" not in given:
        raise ConfigError("--api-key held a secret, which was not recorded. Give it again.")


def _recorded(manifest: Manifest) -> dict[str, Any]:
    """The last command's options; but one that asked nothing cannot have changed how the answers were asked."""
    last = manifest.invocations[-1].options
    asking = (each.options for each in reversed(manifest.invocations) if each.options.get("mode") not in _NOT_ASKING)
    asked = next(asking, last)
    return {k: v for k, v in last.items() if k not in _OF_ASKING} | {k: v for k, v in asked.items() if k in _OF_ASKING}


def record_invocation(
    folder: RunFolder, manifest: Manifest, stamp: str, config: Config, options: Options, has_weights: bool = False
) -> None:
    file = Path("configs", f"{stamp}_{os.getpid()}.py")
    resolved = {"models": config.models, "datasets": config.datasets, "summarizer": config.summarizer}
    resolved |= {key: value for key in ("infer", "eval", "subsets", "recipe") if (value := getattr(config, key))}
    write_text(folder.root / file, as_python({**resolved, "cli_args": options.given()}))
    versions = {"ais_bench": __version__, "python": platform.python_version()}
    versions |= {name: str(sys.modules[name].__version__) for name in _LIBRARIES if name in sys.modules}
    if has_weights:  # which run in another process
        versions |= {each.name: each.version for name in _OF_WEIGHTS for each in metadata.distributions(name=name)}
    command = options.command(reuse=None, resend_rejected=False)
    manifest.tags |= options.tags
    manifest.invocations.append(
        Invocation(
            stamp,
            command,
            storable(os.getcwd()),
            storable(as_data(options.given())),
            versions,
            str(file),
            storable(os.path.abspath(folder.root)),
        )
    )
    manifest.write(folder)


def record_settings(manifest: Manifest, model: ModelEntry, partners: dict[str, Any] | None = None) -> str:
    """Returns their key, which begins the fingerprint of each answer."""
    settings = model.settings() | (partners or {})
    same = (key for key, known in manifest.settings.items() if known == settings)  # 0 equals 0.0
    manifest.settings[key := next(same, digest(settings, 8))] = settings
    return key


def record_job(manifest: Manifest, job: Job) -> None:
    record = PairRecord(
        job.settings, job.repeats, job.dataset.prompt_version, job.dataset.dataset.test.sha256, as_data(job.sampling)
    )
    manifest.pairs.setdefault(job.owner, {})[job.abbr] = record


def what_changed(job: Job, set_aside: Counter[str], manifest: Manifest) -> list[str]:
    """Why stored answers no longer count. Call it before `record_job`."""
    changes = []
    for key in set_aside:
        if key == job.settings:
            changes += _question_changes(job, manifest)
        elif key not in manifest.settings:
            changes.append("their settings are not on record")
        else:
            changes += setting_changes(manifest.settings[key], manifest.settings[job.settings])
    return list(dict.fromkeys(changes))


def setting_changes(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    return [
        f"{name} changed from {_shown(before.get(name))} to {_shown(after.get(name))}"
        for name in dict.fromkeys([*before, *after])
        if before.get(name) != after.get(name)
    ]


def _shown(value: Any) -> str:
    return "unset" if value is None else repr(value)


def _question_changes(job: Job, manifest: Manifest) -> list[str]:
    if job.abbr != job.dataset.abbr:
        return ["the judged answers or the judge's prompt changed"]
    record = manifest.pair(job.owner, job.abbr)
    changes = []
    if record and record.data_sha256 != job.dataset.dataset.test.sha256:
        changes.append("the data changed")
    if record and record.sampling != job.sampling:
        changes += setting_changes(record.sampling, job.sampling)
    if record and record.prompt_version != job.dataset.prompt_version:
        changes.append("the prompt changed")
    return changes or ["the prompt or the choice of rows changed"]
