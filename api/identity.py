"""Who an OpenID Connect provider says that someone is, and the access that their groups give."""

import hmac
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import urlsplit

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from pydantic import AfterValidator, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from graph.access import DomainName, Grant, Role
from rules.errors import Forbidden, Invalid, Unavailable
from rules.model import Model

_TIMEOUT_SECONDS = 10
_NAME_CLAIMS = ("name", "preferred_username", "email", "sub")


def _protected(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise Invalid("it must start with https://")
    return url


class Access(Model):
    role: Role
    domains: list[DomainName] | None = Field(None, min_length=1)


class OidcSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="INFORCE_OIDC_", env_ignore_empty=True, hide_input_in_errors=True
    )

    issuer: Annotated[str, AfterValidator(_protected)]
    client_id: str
    client_secret: SecretStr | None = None
    groups: dict[str, Access] = Field(min_length=1)
    groups_claim: str = "groups"
    scopes: str = "profile email"
    redirect_url: str | None = None


class Provider:
    """Only the browser keeps a sign-in's `secret`, so any API process can finish what one began."""

    def __init__(self, settings: OidcSettings) -> None:
        self.settings = settings
        self._client = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret and settings.client_secret.get_secret_value(),
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes.split()])),
                "code_challenge_method": "S256",
                "timeout": _TIMEOUT_SECONDS,
            },
        )

    async def sign_in_url(self, secret: str, back_to: str) -> str:
        proofs = {name: _derived(secret, name) for name in ("state", "nonce", "code_verifier")}
        with _explained():
            return str((await self._client.create_authorization_url(back_to, **proofs))["url"])

    async def claims(self, secret: str, back_to: str, reply: Mapping[str, str]) -> dict[str, Any]:
        """Those of the ID token for which the provider's `reply` can be exchanged."""
        state = reply.get("state", "").encode()
        if not secret or not hmac.compare_digest(state, _derived(secret, "state").encode()):
            raise Forbidden("this sign-in has expired, or began in another browser; start again")
        if "code" not in reply:
            raise Forbidden(f"the identity provider refused: {reply.get('error', 'no code')[:60]}")
        issuer = self.settings.issuer.rstrip("/")
        required: dict[str, Any] = {
            "iss": {"essential": True, "values": [issuer, f"{issuer}/"]},
            "aud": {"essential": True, "value": self.settings.client_id},
        }
        with _explained():
            token = await self._client.fetch_access_token(
                back_to, code=reply["code"], code_verifier=_derived(secret, "code_verifier")
            )
            claims = await self._client.parse_id_token(token, _derived(secret, "nonce"), required)
        if claims is None:
            raise Forbidden("the identity provider sent no ID token")
        return dict(claims)

    def grant(self, claims: Mapping[str, Any]) -> Grant:
        """The highest role of any group, in only the domains where a group gives that role."""
        name = next(filter(None, (str(claims.get(key) or "").strip() for key in _NAME_CLAIMS)))
        claimed = claims.get(self.settings.groups_claim)
        groups = claimed if isinstance(claimed, list) else [claimed]
        given = [access for group, access in self.settings.groups.items() if group in groups]
        if not given:
            claim = self.settings.groups_claim
            raise Forbidden(f"no group in the `{claim}` claim of {name} has access to InForce")
        role = max((access.role for access in given), key=list(Role).index)
        reaches = [access.domains for access in given if access.role == role]
        domains = sorted({domain for reach in reaches for domain in reach or ()})
        return Grant(name=name[:200], role=role, domains=None if None in reaches else domains)


def _derived(secret: str, purpose: str) -> str:
    return hmac.digest(secret.encode(), purpose.encode(), "sha256").hex()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        cause = f"{error.error} {error.description or ''}".strip()[:200]
        raise Forbidden(f"the identity provider's answer was not accepted: {cause}") from error
    except (httpx2.HTTPError, ValueError, RuntimeError) as error:
        raise Unavailable("the identity provider can't be reached, or is not one") from error
