"""Drives headless Firefox by WebDriver BiDi, which it speaks with no driver program."""

import asyncio
import json
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import aiohttp

from .command import require


def in_firefox(page, script):
    """What the body of an async JavaScript function returns on that page, once it has loaded."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "needs Firefox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        words = [
            program,
            "--headless",
            "--offline",
            "--no-remote",
            "--profile",
            profile,
            "--remote-debugging-port",
            "0",
        ]
        with subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
            try:
                address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
                with ThreadPoolExecutor() as thread:  # Playwright may hold this thread's event loop
                    return thread.submit(asyncio.run, asyncio.wait_for(_evaluate(address, page, script), 120)).result()
            finally:
                process.kill()


async def _evaluate(address, page, script):
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}/session") as socket:

        async def call(method, **parameters):
            await socket.send_json({"id": 1, "method": method, "params": parameters})
            reply = await socket.receive_json()
            assert reply["type"] == "success", reply
            return reply["result"]

        await call("session.new", capabilities={})
        tab = await call("browsingContext.create", type="tab")
        await call("browsingContext.navigate", context=tab["context"], url=page.as_uri(), wait="complete")
        expression = f"(async () => {{ {script} }})().then(JSON.stringify)"
        done = await call(
            "script.evaluate", expression=expression, target={"context": tab["context"]}, awaitPromise=True
        )
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])
