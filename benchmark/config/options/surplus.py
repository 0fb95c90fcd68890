"""No option is ignored in silence: one that the command would not use is refused, or named in a notice."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from ...core.errors import ConfigError
from ...core.redaction import log
from .compare import Comparison
from .custom import OwnData
from .flag import flag_name
from .long_context import LongContext


class _Command(NamedTuple):
    """One that asks no model, and so uses few options."""

    does: str
    uses: Collection[str]
    follows_a_run: bool = False  # people add it to a run's whole command, so the rest is no mistake


_NAMING_DATA = (
    *("config", "config_dir", "cfg_options", "recipe", "datasets", "subsets", "split"),
    *("num_fewshot", "apply_chat_template"),
    *(field.name for section in (OwnData, LongContext) for field in fields(section)),
)
_OF_A_SUMMARY = (
    *("models", "model_name", "judge_url", "judge_model", "summarizer", "reference", "seed", "k"),
    *("reuse", "work_dir", "tag", "junit"),
    *(field.name for field in fields(Comparison)),
)
# By the option that chooses each. The first that is given is the one that runs.
_COMMANDS = {
    "search": _Command("--search prints paths", ("models", "datasets", "summarizer", "recipe", "config_dir"), True),
    "list": _Command("--list shows configs", ("config_dir",)),
    "history": _Command("--history lists stored runs", ("work_dir", "tag")),
    "compare": _Command("--compare reads two stored runs", ("margin", "work_dir", "junit")),
    "download": _Command("--download fetches data", (*_NAMING_DATA, "data_dir", "data_source", "junit"), True),
}
_VIZ = _Command("--mode viz shows stored scores", (*_NAMING_DATA, *_OF_A_SUMMARY), True)


def _check_use(given: Mapping[str, Any]) -> None:
    chosen = next((name for name in _COMMANDS if name in given), None)
    if not chosen and given.get("mode") != "viz":
        return
    command = _COMMANDS[chosen] if chosen else _VIZ
    used = {chosen or "mode", "debug", *command.uses}
    if chosen == "compare" and given.get("mode") in ("perf", "perf_viz"):  # it then looks for load tests
        used.add("mode")
    if not chosen and isinstance(given.get("url"), list):  # several servers give the models their names
        used.add("url")
    if not chosen and "recipe" in given:  # its verdict says which settings were overridden
        used |= {"generation_kwargs", "max_out_len", "repeats", "num_prompts"}
    if unused := ["a config file" if name == "config" else flag_name(name) for name in given if name not in used]:
        message = f"{command.does}, so it does not use {' or '.join(unused)}."
        if not command.follows_a_run:
            raise ConfigError(message)
        log.warning("%s", message)


def refuse_surplus(given: Mapping[str, Any]) -> None:
    if "compare" in given and "config" in given:
        raise ConfigError("--compare takes two runs, and no third run or config file. Compare them in pairs.")
    if "compare" in given and "tag" in given:
        raise ConfigError("--tag labels a run, and --compare makes none. To compare by tag: --compare KEY=A KEY=B.")
    if "list" in given and "config" in given:
        raise ConfigError("--list takes one word to look for.")
    _check_use(given)
    if "url" in given and (host := next((name for name in ("host_ip", "host_port") if name in given), None)):
        raise ConfigError(f"--url is the whole address, so {flag_name(host)} would be ignored. Give one of the two.")
    if "resend_rejected" in given and "reuse" not in given:
        raise ConfigError("--resend-rejected works on an earlier run: add --reuse.")
