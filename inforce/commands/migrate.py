import click


@click.command("migrate")
def command() -> None:
    """Bring the schema of every store up to date."""
    from graph.settings import GraphSettings, from_environment
    from graph.store.migrations import migrate
    from graph.store.stores import Stores

    stores = Stores(from_environment(GraphSettings))
    try:
        for database in stores.all:
            for number in migrate(database):
                click.echo(f"Applied migration {number}.")
    finally:
        stores.close()
