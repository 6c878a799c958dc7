from urllib.parse import quote

import click

from inforce.client import Client, connected, echo_json, echo_table, json_option


@click.group("keys")
def command() -> None:
    """Make, list and revoke API keys."""


@command.command()
@click.argument("name")
@click.option(
    "--role", required=True, type=click.Choice(["agent", "auditor", "editor", "reviewer", "admin"])
)
@click.option("--domain", "domains", multiple=True, help="Repeatable. Default: every domain.")
@json_option
@connected
def create(client: Client, name: str, role: str, domains: tuple[str, ...], as_json: bool) -> None:
    """Make a key and print its token, which can't be shown again."""
    grant = {"name": name, "role": role, "domains": list(domains) or None}
    key = client.call("POST", "/v1/keys", grant)
    echo_json(key) if as_json else click.echo(key["token"])


@command.command("list")
@json_option
@connected
def list_keys(client: Client, as_json: bool) -> None:
    """List keys."""
    keys = client.call("GET", "/v1/keys")
    rows = (
        (k["id"], k["name"], k["role"], ", ".join(k["domains"] or ["all"]), k["revoked_at"])
        for k in keys
    )
    echo_json(keys) if as_json else echo_table(("id", "name", "role", "domains", "revoked"), rows)


@command.command()
@click.argument("id")
@json_option
@connected
def revoke(client: Client, id: str, as_json: bool) -> None:
    """Revoke a key by its id."""
    client.call("DELETE", f"/v1/keys/{quote(id, safe='')}")
    echo_json({"id": id, "revoked": True}) if as_json else click.echo(f"Revoked {id}.")
