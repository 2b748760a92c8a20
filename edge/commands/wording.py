import click


@click.command()
def command() -> None:
    """Print the page's words, to translate.

    Example: ripeline wording > malay.toml
    """
    from edge.page.wording import ENGLISH

    click.echo(ENGLISH.read_bytes(), nl=False)
