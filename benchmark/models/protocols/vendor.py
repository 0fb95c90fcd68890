"""Where a hosted service is, and which hosts may be sent the key in its environment variable."""

from __future__ import annotations

import os
from contextlib import suppress

from msgspec import Struct
from yarl import URL

from ...core.redaction import remember


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def secret_variable(name: str) -> str:
    remember(value := variable(name))
    return value


class Vendor(Struct, frozen=True):
    key_variable: str
    url_variable: str
    domains: tuple[str, ...]
    default_url: str = ""
    configured_url: str = ""  # an address that a config pairs with the key variable

    @property
    def url(self) -> str:
        return self.configured_url or variable(self.url_variable) or self.default_url

    def hosts(self, base: URL) -> bool:
        return any(f".{base.host}".endswith(f".{domain}") for domain in self.domains)

    def is_vendor_host(self, base: URL) -> bool:
        """Whether the user's environment is meant for this address: the vendor's own, or the one named beside it."""
        if self.hosts(base) and base.scheme == "https":
            return True
        with suppress(ValueError):
            named = URL(self.url if "://" in self.url else f"{base.scheme}://{self.url}")
            return (named.scheme, named.host, named.port) == (base.scheme, base.host, base.port)
        return False
