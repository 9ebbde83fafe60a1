"""`referee connect`: keeps any BOT playing on a remote referee."""

import math
import ssl
from contextlib import closing
from pathlib import Path

import grpc
import structlog
import trio

from referee.authoring.relay import Relay, Uplink
from referee.authoring.scorecard import Scorecard
from referee.config import distinct_names
from referee.errors import UserError
from referee.hosting import MOST_RESTARTS, Builder, Children, Output, Program, exit_words
from referee.match import WAIT, BotSpec
from referee.series import split_name
from referee.text import clipped
from referee.transport import is_loopback, split_address
from referee.v1 import play_pb2

log = structlog.get_logger()

_STEADY_AFTER = 600
"""Seconds of running after which earlier crashes are forgotten."""
_SECONDS_TO_DIAL = 30
_SECONDS_TO_EXIT = 2
_LONGEST_PAUSE = 5

_ADVICE = {
    play_pb2.GOODBYE_REASON_REPLACED: "; a token is for one running bot at a time",
    play_pb2.GOODBYE_REASON_REVOKED: "; ask the organiser for a new token",
}


async def play_remotely(
    text: str, uplink: Uplink, scorecard: Scorecard, patience: float, output: Path | None
) -> None:
    """Returns when the referee has no more matches.

    Raises UserError, or grpc.RpcError if the referee is not there within `patience` seconds.
    """
    name, run = split_name(text)
    if run == WAIT:
        raise UserError("a bot that you start yourself dials the referee itself, with no `connect`")
    check_uplink(uplink)
    with closing(Children()) as children:
        program = await Builder(children).program(BotSpec(run, Path.cwd()))
        await _await_referee(uplink, patience)
        relay = Relay(uplink, scorecard)
        printed = Output(distinct_names([name])[0], output)
        crashes = 0
        with relay.listening() as address:
            while True:
                began = trio.current_time()
                ending = await _run_once(program, children, relay, address, printed)
                if relay.farewell:
                    return take_leave(uplink, relay.farewell)
                if relay.lost:
                    # A simple bot exits when its stream ends, which does not count as a crash.
                    await trio.sleep(1)
                    await _await_referee(uplink, math.inf)
                    relay.lost = False
                    continue
                crashes = crashes + 1 if trio.current_time() < began + _STEADY_AFTER else 1
                if crashes > MOST_RESTARTS:
                    raise UserError(
                        f"{name}: its process {ending}, and not for the first time; "
                        "try `referee check` on it"
                    )
                log.warning("restarting the bot", reason=f"its process {ending}")


def check_uplink(uplink: Uplink) -> None:
    address = uplink.address
    if address.startswith("https://"):
        try:
            if uplink.ca:
                ssl.create_default_context(cafile=uplink.ca)
        except ssl.SSLError:
            raise UserError(f"{uplink.ca} is not a PEM certificate; check --ca") from None
    elif uplink.ca:
        raise UserError("a CA is for TLS, so --address must start with https://")
    elif not address.startswith("unix:"):
        host, _ = split_address(address.removeprefix("http://").rstrip("/"))
        if not is_loopback(host):
            log.warning("dialling without TLS: the token and the cards can be read on the way")


async def _await_referee(uplink: Uplink, seconds: float) -> None:
    give_up, pause = trio.current_time() + seconds, 0.1
    while True:
        try:
            refusal = await trio.to_thread.run_sync(uplink.knock, abandon_on_cancel=True)
        except grpc.RpcError:
            if trio.current_time() + pause > give_up:
                raise
            await trio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        else:
            return take_leave(uplink, refusal) if refusal else None


async def _run_once(
    program: Program, children: Children, relay: Relay, address: str, output: Output
) -> str:
    """Returns how the process ended."""
    environment = program.environment() | {"REFEREE_ADDRESS": address, "REFEREE_TOKEN": relay.token}
    # The relay keeps the receipts, so a bot on the Python kit must not keep them a second time.
    environment.pop("REFEREE_RECEIPTS", None)
    try:
        async with children.running(
            program.command, program.folder, environment, output.add
        ) as process:
            wonder_at = trio.current_time() + _SECONDS_TO_DIAL
            while process.returncode is None and not relay.farewell:
                relay.cut_silent_streams()
                if not relay.dialled and trio.current_time() > wonder_at:
                    wonder_at = math.inf
                    log.warning("the bot runs, but has not dialled; try `referee check` on it")
                with trio.move_on_after(0.25):
                    await process.wait()
            with trio.move_on_after(_SECONDS_TO_EXIT):
                return exit_words(await process.wait())
            return "was stopped"
    except OSError as error:
        return f"could not start ({error.strerror})"
    finally:
        output.finish_line()


def take_leave(uplink: Uplink, goodbye: play_pb2.Goodbye) -> None:
    if goodbye.reason != play_pb2.GOODBYE_REASON_FINISHED:
        detail = clipped(goodbye.detail) + _ADVICE.get(goodbye.reason, "")
        if detail.startswith("the game is"):
            detail += "; teach it that game, or connect another bot"
        raise UserError(f"the referee at {uplink.address} turned the bot away: {detail}")
