"""Sends a request over aiohttp's connection pool, and hands back what its parser reads.

A `ClientSession` would do the same at three times the cost, by preparing the same URL and headers for each request:
a third of a fast run. Nothing here follows a redirect, which could carry a key to another host.
"""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from functools import cached_property

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import SERVER_SOFTWARE
from msgspec import Struct
from yarl import URL

from ...core.errors import ConfigError

CONNECT_SECONDS = 10
_IDLE_SECONDS = 3  # self-hosted servers close an idle connection after 5
_MOST_ROUTES = 64
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS)


class Response(Struct, gc=False):
    status: int
    headers: Mapping[str, str]
    content: aiohttp.StreamReader
    connection: Connection

    def release(self, reusable: bool = True) -> None:
        """The pool takes the connection back only if the body was read to its end."""
        if reusable:
            self.connection.release()
        else:
            self.connection.close()


class _Route:
    """A method, a URL and headers, prepared once."""

    def __init__(self, method: str, url: URL, headers: Mapping[str, str], proxy: URL | None) -> None:
        self.request = aiohttp.ClientRequest(method, url, headers=headers, proxy=proxy, loop=asyncio.get_running_loop())
        self.request.headers.setdefault("User-Agent", SERVER_SOFTWARE)
        self.request.headers.popall("Content-Length", None)

    @cached_property
    def head(self) -> bytes:
        """Read it once connected: that adds a proxy's login to the headers."""
        request, url = self.request, self.request.url
        target = url.with_user(None) if request.proxy and not request.is_ssl() else url.raw_path_qs
        lines = [f"{request.method} {target} HTTP/1.1", *(f"{name}: {text}" for name, text in request.headers.items())]
        if not all(line.isprintable() for line in lines):
            raise ConfigError("A header holds a line break or a control character. Take it out.")
        return "\r\n".join([*lines, "Content-Length: "]).encode()


class Connections:
    def __init__(self, proxy: URL | None) -> None:
        self._pool = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS, ttl_dns_cache=60)
        self._proxy = proxy
        self._routes: dict[tuple[object, ...], _Route] = {}

    async def request(self, method: str, url: URL, headers: Mapping[str, str], body: bytes = b"") -> Response:
        """Returns once the status and the headers are in. The caller releases the response."""
        key = (method, url, *headers.items())
        if not (route := self._routes.get(key)):
            if len(self._routes) >= _MOST_ROUTES:  # a user's class may sign each request
                self._routes.clear()
            route = self._routes[key] = _Route(method, url, headers, self._proxy)
        try:
            connection = await self._pool.connect(route.request, [], _TIMEOUT)
        except asyncio.TimeoutError:
            raise aiohttp.ConnectionTimeoutError from None
        try:
            protocol, transport = connection.protocol, connection.transport
            if protocol is None or transport is None or transport.is_closing():
                raise aiohttp.ServerDisconnectedError
            protocol.set_response_params(read_until_eof=True)
            transport.writelines((route.head, b"%d\r\n\r\n" % len(body), body))
            message, content = await protocol.read()
            while message.code < 200:  # such as 100 Continue
                message, content = await protocol.read()
        except BaseException:
            connection.close()
            raise
        if transport.is_closing() or transport.get_write_buffer_size():  # as when it answers before it has read all
            protocol.force_close()
        return Response(message.code, message.headers, content, connection)

    async def close(self) -> None:
        await self._pool.close()
