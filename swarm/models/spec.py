"""What is known of a model: where it is served, how to speak to it and what it costs."""

import os
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec

from lean_project.errors import BadInput
from swarm.home import home
from swarm.settings import Dollars

Api = Literal["responses", "chat"]
OPENAI = "https://api.openai.com/v1"
CODEX_MODEL = "gpt-6.2-sol"  # the default of the Codex release that we pin


class Price(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cached: Dollars | None = None


class ModelSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""
    base_url: str | None = None
    api: Api | None = None
    key_env: str = "OPENAI_API_KEY"
    tools: bool = True
    price: Price | None = None
    context: Annotated[int, msgspec.Meta(ge=1024)] | None = None
    max_output: Annotated[int, msgspec.Meta(ge=1)] = 16_384
    stall_seconds: Annotated[float, msgspec.Meta(gt=0)] = 300
    retries: Annotated[int, msgspec.Meta(ge=0, le=20)] = 6
    extra: dict[str, Any] = {}  # sent as it is with every request: temperature, reasoning effort and so on

    @property
    def url(self) -> str:
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def wire(self) -> Api:
        return self.api or ("responses" if self.url.rstrip("/") == OPENAI else "chat")

    def key(self) -> str:
        key = os.environ.get(self.key_env, "").strip()
        if not key and self.url.rstrip("/") == OPENAI:
            raise BadInput(
                f"set {self.key_env} to use {self.name}, name your own server with --base-url, "
                "or give `swarm mcp` to an agent that you are signed in to"
            )
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"{self.key_env} holds characters that no key has")
        return key


class _UserModels(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    models: dict[str, ModelSpec] = {}


def model_spec(name: str, base_url: str | None = None, **overrides: object) -> ModelSpec:
    """The user's entry for `name` in models.toml, if there is one, under the overrides that are not None."""
    path = home() / "models.toml"
    try:
        known = msgspec.toml.decode(path.read_bytes(), type=_UserModels) if path.exists() else _UserModels()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"{path}: {error}") from error
    entry = known.models.get(name, ModelSpec())
    given = {field: value for field, value in {"base_url": base_url, **overrides}.items() if value is not None}
    spec = msgspec.structs.replace(entry, name=entry.name or name, **given)
    if not _is_web_address(spec.url):
        raise BadInput("the model's base URL must look like http://localhost:8000/v1, with no password or query")
    return spec


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and not (parts.username or parts.query)
        )
    except ValueError:
        return False
