"""What a check will do. Whatever is wrong with its flags shows here, before any request."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..config.load import Config
from ..config.options import Options, flag_name
from ..config.options.check import CHECKS
from ..config.options.run import SAMPLING_KEYS
from ..core.errors import ConfigError
from ..core.redaction import log
from ..models.entry import ModelEntry, build_model
from ..store.finding import find_run
from ..store.folder import RunFolder
from . import baseline
from .store import Record

_FLAGS = {
    *("config", "models", "config_dir", "cfg_options", "mode", "reuse", "work_dir", "dry_run", "debug"),
    *("url", "host_ip", "host_port", "api_key", "model_name", "batch_size", "request_rate", "retry"),
    *("generation_kwargs", "against", "checks", "max_kl", "context_budget", "tag", "junit"),
}
_SET_BY_CHECKS = (*SAMPLING_KEYS, "repeat_penalty", "seed", "logprobs", "top_logprobs", "stop")


@dataclass(frozen=True)
class CheckPlan:
    server: ModelEntry
    reference: ModelEntry | None
    saved: Record | None  # the reference of --against
    saved_in: RunFolder | None
    names: list[str]


def refuse_other_flags(options: Options) -> None:
    if unused := [name for name in options.given() if name not in _FLAGS]:
        raise ConfigError(
            f"{flag_name(unused[0])} does not apply to --mode check, which has its own prompts and limits."
        )


def make_plan(config: Config, options: Options, against: str | None) -> CheckPlan:
    if len(config.models) + bool(options.against) > 2:
        raise ConfigError(
            "--mode check takes one server and at most one reference: --url REFERENCE SERVER, or --against RUN."
        )
    *references, server = map(_entry, config.models)
    names = [name for name in CHECKS if name in (options.checks or CHECKS)]
    has_reference = bool(references or options.against)
    if has_reference and "fidelity" not in names:
        raise ConfigError("Only `fidelity` uses a reference. Add it to --checks, or give one server alone.")
    if options.max_kl and not has_reference:
        raise ConfigError("--max-kl needs a reference: --url REFERENCE SERVER, or --against RUN.")
    if options.context_budget and "context" not in names:
        raise ConfigError("--context-budget is for the check `context`. Add it to --checks.")
    folder = find_run(config.work_dir, against, "--against", "check") if against else None
    saved = _saved_reference(folder) if folder else None
    return CheckPlan(server, references[0] if references else None, saved, folder, names)


def _entry(cfg: dict[str, Any]) -> ModelEntry:
    given = cfg.get("generation_kwargs")
    if isinstance(given, dict) and (unsent := [key for key in given if key in _SET_BY_CHECKS]):
        log.warning("%s: checks choose their own sampling, so `%s` is not sent.", cfg["abbr"], "`, `".join(unsent))
        cfg = cfg | {"generation_kwargs": {key: value for key, value in given.items() if key not in unsent}}
    entry = build_model(cfg)
    if not entry.model.is_service or not entry.model.takes_parameters:
        raise ConfigError(f"--mode check is for a server, and `{entry.abbr}` is none. Try vllm_api_general_chat.")
    entry.model.require_complete()
    return entry


def _saved_reference(folder: RunFolder) -> Record:
    """That run's own reference, or else the server that it checked."""
    reference = Record(folder, "reference")
    record = reference if reference.identity() else Record(folder, "server")
    if not record.identity():
        raise ConfigError(f"{folder.root} is not a check. Make a reference with --mode check --url REFERENCE.")
    if not baseline.is_saved(record):
        raise ConfigError(f"{folder.root} lacks replies that `fidelity` needs. Check the reference again, in full.")
    return record
