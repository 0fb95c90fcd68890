"""Chat completions of a hosted service: strict about unknown fields, and with many models to choose from."""

from __future__ import annotations

from typing import Any

from yarl import URL

from ...core.replies import Request
from .openai_compatible import VLLMCustomAPIChat
from .vendor import Vendor


class HostedChat(VLLMCustomAPIChat):
    vendor: Vendor
    scores_text = False
    version_path = ""  # for a URL that has no path
    endpoints: tuple[str, ...] = ("/chat/completions",)  # that a given URL may end in
    takes_stream_options = True

    def api_route(self, path: str) -> URL:
        """A URL with a path is the API's base, as it is for the vendors' packages."""
        return self.route(path if self.base.path.strip("/") else self.version_path + path, *self.endpoints)

    def body(self, request: Request) -> dict[str, Any]:
        body = super().body(request)
        if not self.stream:
            del body["stream"]
        if not self.takes_stream_options and "stream_options" not in self.generation_kwargs:
            body.pop("stream_options", None)
        return body

    def needs_name(self) -> bool:
        """Elsewhere than at the vendor, the server is asked for it."""
        return self.vendor.hosts(self.base)
