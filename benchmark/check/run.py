"""A check from start to end: plan it, ask the servers, and publish what was found."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from ..config.load import load_config, work_folder
from ..config.options import Options
from ..config.options.check import DEFAULT_CONTEXT_BUDGET, DEFAULT_MAX_KL
from ..config.options.run import LATEST
from ..core.errors import ConfigError
from ..core.redaction import log
from ..models.engine.faults import Fault
from ..store.folder import RunFolder
from ..store.manifest import Manifest
from ..tasks.infer import explain
from ..workflows.command import CommandResult, Watcher
from ..workflows.invocations import record_invocation, with_recorded_options
from ..workflows.loop import run_to_end
from . import baseline
from .checks import context, fidelity, json_schema, load, reasoning, sampling, stopping, streaming, tools
from .finding import Finding
from .plan import CheckPlan, make_plan, refuse_other_flags
from .report import CheckSummary, Side, publish
from .server import Down, Server
from .store import Identity, Record


def run_check(options: Options, watcher: Watcher) -> CommandResult:
    folder, manifest, against = None, Manifest(), options.against  # a run that is reused has its reference already
    if options.reuse:
        work_dir = load_config(options).work_dir if options.config else work_folder(options)
        folder = _check_to_reuse(work_dir, options.reuse)
        manifest = Manifest.read(folder)
        options = with_recorded_options(options, manifest, asks=True, folder=folder)
    refuse_other_flags(options)
    config = load_config(options)
    plan = make_plan(config, options, against)
    if options.dry_run:
        text = f"Checks of {plan.server.model.address}: {', '.join(plan.names)}.\nNothing was sent."
        return CommandResult(text, {"checks": plan.names})
    folder = folder or RunFolder.create(config.work_dir)
    with folder.locked():
        (folder.root / "checks").mkdir(exist_ok=True)
        log.info("Run folder: %s", folder.root)
        record_invocation(folder, manifest, stamp := folder.new_stamp(), config, options)
        check = _Check(plan, options, folder)
        finish = options.command(reuse=str(folder.root)) or f"call run(...) again with reuse={str(folder.root)!r}"
        try:
            with watcher.watching([server.activity for server in check.servers]):
                run_to_end(check.run())
        except KeyboardInterrupt:
            log.warning("Interrupted. To finish: %s", finish)
            raise
        return publish(folder, check.summary(stamp), finish)


def _check_to_reuse(work_dir: Path, name: str) -> RunFolder:
    folders = RunFolder.newest_first(work_dir) if name == LATEST else [RunFolder.find(work_dir, name)]
    if not (folder := next((each for each in folders if each.is_check), None)):
        raise ConfigError(f"No check `{name}` in {work_dir}. Leave out --reuse, or name one with --reuse STAMP.")
    return folder


class _Check:
    """Servers take turns, since they may share a device, and one check's load would be another's noise."""

    def __init__(self, plan: CheckPlan, options: Options, folder: RunFolder) -> None:
        self.plan, self.options = plan, options
        self.server = Server(plan.server, Record(folder, "server"))
        self.saved = plan.saved.copy_to(folder) if plan.saved else Record(folder, "reference")
        self.reference = Server(plan.reference, self.saved) if plan.reference else None
        self.servers = [server for server in (self.reference, self.server) if server]
        self.findings: dict[str, Finding] = {}
        self.errors: list[str] = []
        if stored := len(self.server.record.replies):
            log.info("Reusing %d replies. To see the server as it is now, leave out --reuse.", stored)

    async def run(self) -> None:
        server = self.server
        try:
            if self.reference:
                async with _ready(server := self.reference):
                    await baseline.complete(server)
            async with _ready(server := self.server):
                for name in self.plan.names:
                    await self._run(name)
        except Fault as fault:
            self.errors.append(explain(server.entry, fault))
        except Down as down:
            self.errors.append(explain(server.entry, down.fault))

    async def _run(self, name: str) -> None:
        options = self.options
        reference = self.saved if self.reference or options.against else None
        checks: dict[str, Callable[[Server], Awaitable[Finding]]] = {
            "stopping": stopping.check,
            "reasoning": reasoning.check,
            "streaming": streaming.check,
            "sampling": sampling.check,
            "tools": tools.check,
            "json": json_schema.check,
            "fidelity": partial(fidelity.check, reference=reference, max_kl=options.max_kl or DEFAULT_MAX_KL),
            "load": load.check,
            "context": partial(context.check, budget=options.context_budget or DEFAULT_CONTEXT_BUDGET),
        }
        try:
            self.findings[name] = await checks[name](self.server)
        except Fault as fault:
            self.findings[name] = Finding("cannot measure", f"A request failed: {fault.message}")
            self.errors.append(explain(self.server.entry, fault))

    def summary(self, stamp: str) -> CheckSummary:
        findings = []
        for name in self.plan.names:
            finding = self.findings.get(name) or Finding("cannot measure", "The run stopped before this check.")
            finding.name, finding.named = name, bool(self.options.checks)
            findings.append(finding)
        reference = Side.of(self.saved, self.plan.saved_in)
        return CheckSummary(stamp, Side.of(self.server.record), reference, findings, self.errors)


@asynccontextmanager
async def _ready(server: Server) -> AsyncIterator[None]:
    entry, known = server.entry, server.record.identity()
    await entry.model.discover(known.settings if known else {})
    settings = entry.settings()
    server.record.identify(Identity(entry.abbr, str(settings.get("model")), entry.model.address, settings))
    async with server.connected():
        await server.learn_parameters()
        await server.learn_whether_it_thinks()
        yield
