"""`sevens serve`."""

from sevens_agents import load_policy
from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.web.app import LOOPBACK, create_app, listen, server_for
from sevens_cli.web.coach import Coach
from sevens_cli.web.lobby import Lobby
from sevens_cli.web.room import Room
from sevens_env.errors import MAX_SEED, whole_number
from sevens_env.histories.hand_log import HandLog


def run(
    port: int = 7890,
    against: tuple[str, ...] = (MIXED_FIELD,),
    variant: options.Variant = options.NO_VARIANT,
    seed: int | None = None,
    hints: str | None = None,
    save: options.UserPath | None = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Serve a card table to the browser on this machine, until Ctrl-C.

    The page offers every game. The rules and --hints apply to the one that --game names.

    Args:
        port: The port on 127.0.0.1; 0 takes any free one.
        against: Policies to offer as opponents beside the built-in ones, and to seat by default.
        seed: Chooses the deals and the opponents' random choices.
        hints: The policy that gives hints and reviews. By default as in `sevens advise`.
        save: The .jsonl file that each hand is added to. By default, a new one in your data folder.
    """
    table = variant.parsed(against, hints or ())
    if seed is not None:
        whole_number("--seed", seed, 0, MAX_SEED)
    options.check_output("--save", save, (".jsonl",), overwrite)
    with (
        listen(whole_number("--port", port, 0, 65535)) as listener,
        HandLog(save, overwrite=overwrite) as log,
    ):
        if hints is not None:  # A wrong name is refused now, not at the first hint.
            load_policy(hints, table)
        lobby = Lobby(table, against)
        app = create_app(Room(lobby, seed, log), Coach({table.game: hints} if hints else {}, lobby))
        server = server_for(app, listener)
        print(f"The table is at http://{LOOPBACK}:{server.port}/ until Ctrl-C.")
        print(f"Each finished hand is saved to {log.path}", flush=True)
        try:
            server.serve_forever()
        finally:
            print(log.summary())
