from pathlib import Path

import click

from edge.commands._options import PATH
from export.commands._options import weights_option


@click.command()
@click.argument("pile", type=PATH, metavar="PILE|VIDEO")
@click.option("-o", "--output", type=PATH, help="The folder for the labels. Left out: labelled.")
@click.option(
    "--recipe", default="default", help="What the Train button uses: a recipe's name, or a TOML file."
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Left out: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@weights_option
def command(
    pile: Path, output: Path | None, recipe: str, port: int, no_browser: bool, weights: Path | None
) -> None:
    """Label unsorted photos or a video in the browser, and train a model from them.

    The page opens on this machine only. Every action is saved at once; run the same command again to carry
    on. Given the folder of `annotate`, it opens the queue.

    Example: ripeline label photos/ -o labelled/
    """
    import gc
    import signal
    import sys
    import threading
    import webbrowser

    from edge.page.host import listen_on
    from edge.page.server import web_server
    from export.page.app import HOST, create_app
    from export.piles.sitting import Sitting

    with listen_on(HOST, port, "give another --port") as listener:
        sitting = Sitting(pile, output, recipe, weights)
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        try:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
            server = web_server(create_app(sitting), listener)
            gc.freeze()  # or each collection would walk the libraries' objects, and hold up an action
            sys.setswitchinterval(0.001)  # a request waits this long for the reading, many times over
            click.echo(f"The page is at {address}\nEvery action is saved in {sitting.folder}. Ctrl-C ends.")
            if not no_browser:
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.run()
        finally:
            click.echo("Bringing the folder up to date")
            sitting.close()
    again = "Run `ripeline annotate` again" if sitting.queue else f"`ripeline train` reads {sitting.folder}"
    click.echo(f"All is saved. {again}.")
