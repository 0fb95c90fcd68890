"""Azure: the Model Inference API (serverless and Foundry endpoints), and Azure OpenAI."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from yarl import URL

from ...core.redaction import HIDDEN
from ...core.registry import MODELS
from ...core.replies import Request
from ..engine.responses import Call
from .entra import EntraToken
from .hosted_chat import HostedChat
from .vendor import Vendor, secret_variable, variable

_SERVERLESS_SCOPE = "https://ml.azure.com/.default"
_RESOURCE_SCOPE = "https://cognitiveservices.azure.com/.default"
_RESOURCE_DOMAINS = ("services.ai.azure.com", "openai.azure.com", "cognitiveservices.azure.com")
_SERVERLESS_DOMAINS = ("models.ai.azure.com", "inference.ai.azure.com")
_INFERENCE_FIELDS = {
    *("max_tokens", "temperature", "top_p", "stop", "seed", "frequency_penalty", "presence_penalty"),
    *("response_format", "tools", "tool_choice"),
}
_FIRST_WITH_NEW_FIELDS = "2024-09-01"  # max_completion_tokens and stream_options


class AzureChat(HostedChat):
    """What the two APIs share: a dated version, and a key or an Entra ID credential."""

    version_variable: str
    default_version: str

    def __init__(
        self,
        api_version: str = "",
        credential: Any = None,
        credential_scopes: str | Sequence[str] = (),
        **keys: Any,
    ) -> None:
        self._given_version = str(api_version or "")
        self._by_token = credential not in (None, "", HIDDEN) and keys.get("api_key") in (None, "", HIDDEN)
        super().__init__(**keys)
        scopes = [credential_scopes] if isinstance(credential_scopes, str) else credential_scopes
        self._token = EntraToken(credential, scopes or [self.scope()]) if self._by_token else None
        self._has_key |= self._by_token

    @property
    def undated(self) -> bool:
        return "/openai/v1/" in self.base.path + "/"

    @property
    def api_version(self) -> str:
        stated = self._given_version or self.base.query.get("api-version", "")
        return stated if self.undated else stated or variable(self.version_variable) or self.default_version

    def scope(self) -> str:
        return _RESOURCE_SCOPE

    def ambient_key(self) -> str:
        return "" if self._by_token else super().ambient_key()

    def versioned(self, url: URL) -> URL:
        return url.update_query({"api-version": self.api_version}) if self.api_version else url

    async def call(self, request: Request) -> Call:
        call = await super().call(request)
        if self._token:
            call.headers = self.headers | await self._token.header()
        return call

    async def discover(self, known: dict[str, Any]) -> None:
        self.require_complete()  # Azure's list of models does not name the deployments


@MODELS.register_module()
class AzureAIInferenceChat(AzureChat):
    vendor = Vendor(
        "AZURE_AI_INFERENCE_API_KEY", "AZURE_AI_INFERENCE_ENDPOINT", (*_SERVERLESS_DOMAINS, *_RESOURCE_DOMAINS)
    )
    version_variable, default_version = "AZURE_AI_INFERENCE_API_VERSION", "2024-05-01-preview"

    def __init__(self, **keys: Any) -> None:
        super().__init__(**keys)
        if not _INFERENCE_FIELDS.issuperset([*self.generation_kwargs, self.limit_key]):
            self.headers.setdefault("extra-parameters", "pass-through")

    def configure(self) -> None:
        self.takes_stream_options = self.undated
        if str(self.base.host).endswith(_RESOURCE_DOMAINS):
            self.version_path = "/models"

    def key_headers(self, api_key: str) -> dict[str, str]:
        """Serverless endpoints read one header, and Foundry the other."""
        return super().key_headers(api_key) | ({"api-key": api_key} if api_key else {})

    def scope(self) -> str:
        of_a_resource = re.search(r"/(?:models|openai)/", self.endpoint().path)
        return _RESOURCE_SCOPE if of_a_resource else _SERVERLESS_SCOPE

    def endpoint(self) -> URL:
        return self.versioned(super().endpoint())

    def body(self, request: Request) -> dict[str, Any]:
        body = super().body(request)
        if not self.model:
            del body["model"]
        return body

    def needs_name(self) -> bool:
        return False  # a serverless endpoint has one model

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({} if self.model else {"host": self.base.host})


@MODELS.register_module()
class AzureOpenAIChat(AzureChat):
    vendor = Vendor("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", _RESOURCE_DOMAINS)
    version_variable, default_version = "OPENAI_API_VERSION", "2024-10-21"
    limit_key = "max_completion_tokens"
    _key_is_token = False

    def configure(self) -> None:
        if not self.model and (deployment := re.search(r"/deployments/([^/]+)", self.base.path)):
            self.model = deployment[1]
        if not self.undated and self.api_version < _FIRST_WITH_NEW_FIELDS:
            self.limit_key, self.takes_stream_options = "max_tokens", False

    def ambient_key(self) -> str:
        if (token := secret_variable("AZURE_OPENAI_AD_TOKEN")) and self.at_vendor_host and not self._by_token:
            self._key_is_token = True
            return token
        return super().ambient_key()

    def key_headers(self, api_key: str) -> dict[str, str]:
        if api_key and not self.undated and not self._key_is_token:
            return {"api-key": api_key}
        return super().key_headers(api_key)

    def endpoint(self) -> URL:
        """In the dated style the path names the deployment, and the model's name wins over the URL's."""
        if self.undated:
            return self.versioned(super().endpoint())
        resource = re.sub(r"(?:/openai(?:/deployments/.*)?)?/*$", "", self.base.path, count=1)
        url = self.base.with_path(f"{resource}/openai/deployments/{self.model}/chat/completions")
        return self.versioned(url.with_query(self.base.query))

    def needs_name(self) -> bool:
        return True
