import json
import socket

import grpc
import pytest
import trio
import trustme

from referee.authoring.relay import Uplink
from referee.authoring.remote_play import play_remotely
from referee.authoring.scorecard import Scorecard
from referee.errors import UserError
from referee.tokens import token_hash
from referee.transport import Listen, bridge
from referee.v1 import play_pb2
from tests.authoring.bots import flawed, printed
from tests.clients.relay import Relay
from tests.clients.visit import GUEST, Visit, play_one_match
from tests.commands import invitation, referee, refusal, started
from tests.match.served import listening

TOKEN = "bot_right"


def connect(bot, script=play_one_match, *, token=TOKEN, ca=None, line=None, listen=None):
    """Runs `script` on a referee in this process, while the bot is connected to it."""

    async def main():
        visit = Visit()
        visit.card = Scorecard()
        visit.service.tokens[token_hash(TOKEN)] = GUEST
        visit.service.heartbeat_seconds = 0.5 if line and line.silent else 5
        async with (
            listening(visit.service, listen) as address,
            trio.open_nursery() as nursery,
        ):
            if line:
                address = await nursery.start(line.serve, visit, address)
            visit.uplink = Uplink(address, token, ca)
            nursery.start_soon(visit.scheduler.keep_time)
            nursery.start_soon(script, visit)
            await play_remotely(bot, visit.uplink, visit.card, 0, None)
            nursery.cancel_scope.cancel()
        return visit

    return bridge.run(main)


@pytest.fixture
def tls(tmp_path):
    """How to listen with a certificate from a private CA, and that CA's file."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "s")
    return Listen("127.0.0.1:0", tmp_path / "s", tmp_path / "s"), tmp_path / "ca.pem"


def test_a_bot_plays_on_a_waiting_referee_and_gets_its_results():
    flags = ["--matches", 3, "--option", "rounds=1", "--no-clock", "--json"]
    with started("play", "11nimmt", "wait", "house:random", *flags) as table:
        done = referee("connect", "house:greedy", "--json", env=invitation(table))
        row = {row["name"]: row for row in json.load(table.stdout)["standings"]}["wait"]
    expected = {"name": "wait", "matches": 3, "wins": row["wins"], "faults": 0, "forfeits": 0}
    assert json.loads(done.stdout) == expected
    assert "bot_" not in done.stderr


def test_a_bot_that_knows_no_tls_plays_under_a_private_ca(tls):
    listen, ca = tls
    visit = connect(flawed(), listen=listen, ca=ca)
    assert visit.uplink.address.startswith("https://")
    assert (visit.card.matches, visit.faults, visit.incidents) == (1, [], [])


def test_a_certificate_that_nobody_vouches_for_is_refused(tls):
    with pytest.raises(grpc.RpcError, match=r"(?i)certificate"):
        connect(flawed(), listen=tls[0])


def test_a_wrong_token_is_refused_before_the_bot_starts(tmp_path):
    (tmp_path / "bot.py").write_text(f"open({str(tmp_path / 'started')!r}, 'w')")
    with pytest.raises(UserError, match="not one of this referee's; check REFEREE_TOKEN"):
        connect(str(tmp_path / "bot.py"), token="bot_wrong")
    assert not (tmp_path / "started").exists()


def test_trying_the_token_does_not_disturb_the_bot_that_is_playing():
    async def script(visit):
        await visit.connected()
        stream = visit.link.connection
        assert await trio.to_thread.run_sync(visit.uplink.knock) is None
        assert visit.link.connection is stream
        await play_one_match(visit)

    assert connect(flawed(), script).incidents == []


@pytest.mark.parametrize(
    ("flaws", "silent"), [((), False), (("one-stream",), False), (("one-stream",), True)]
)
def test_the_match_goes_on_after_the_line_breaks_or_falls_silent(flaws, silent):
    line = Relay(silent)
    visit = connect(flawed(*flaws), line=line)
    assert line.failed
    assert (visit.card.matches, visit.card.forfeits, visit.faults) == (1, 0, [])


def test_faults_and_forfeits_are_counted():
    card = connect(flawed("no-card")).card
    assert card.figures == {"matches": 1, "wins": 0, "faults": 3, "forfeits": 1}


def test_a_bot_that_keeps_crashing_is_started_four_times(tmp_path):
    (tmp_path / "bot.py").write_text(f"open({str(tmp_path / 'runs')!r}, 'a').write('x'); exit(9)")
    with pytest.raises(UserError, match="exited with status 9, and not for the first time"):
        connect(str(tmp_path / "bot.py"))
    assert (tmp_path / "runs").read_text() == "xxxx"


def test_the_bot_never_holds_the_real_token(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_TOKEN", TOKEN)
    seen = tmp_path / "environment"
    (tmp_path / "bot.py").write_text(f"import os; open({str(seen)!r}, 'w').write(str(os.environ))")
    with pytest.raises(UserError):
        connect(str(tmp_path / "bot.py"))
    assert "REFEREE_TOKEN" in seen.read_text()
    assert TOKEN not in seen.read_text()


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        (play_pb2.GOODBYE_REASON_REPLACED, "go away; a token is for one running bot"),
        (play_pb2.GOODBYE_REASON_REVOKED, "go away; ask the organiser"),
    ],
)
def test_a_final_goodbye_ends_it(reason, words):
    async def script(visit):
        await visit.connected()
        visit.link.hang_up(reason, "go away")

    with pytest.raises(UserError, match=words):
        connect(flawed(), script)


def test_a_game_that_the_bot_does_not_play():
    async def script(visit):
        visit.service.game = "6nimmt-pro"

    with pytest.raises(UserError, match=r"the game is 6nimmt-pro, and the bot plays only.*teach"):
        connect(flawed(), script)


def test_an_unreachable_referee():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        flags = ["--address", address, "--token", TOKEN, "--patience", "0s"]
        line = refusal("connect", "house:random", *flags)
    assert line.startswith(f"referee: cannot reach a referee at {address}; check that it runs")


def test_no_address_or_no_token():
    with pytest.raises(UserError, match="needs the referee's address"):
        printed("connect", "house:random", "--address", " ")
    with pytest.raises(UserError, match="needs the bot's token"):
        printed("connect", "house:random", "--address", "127.0.0.1:1", "--token", " ")


@pytest.mark.parametrize(
    ("bot", "address", "ca", "words"),
    [
        ("house:random", "localhost", None, "write HOST:PORT"),
        ("house:random", "grpc://localhost:1", None, "write HOST:PORT"),
        ("house:random", "127.0.0.1:1", __file__, "must start with https://"),
        ("house:random", "https://127.0.0.1:1", __file__, "not a PEM certificate"),
        ("house:randon", "127.0.0.1:1", None, "did you mean 'random'"),
        ("mine=house:randon", "127.0.0.1:1", None, "did you mean 'random'"),
        ("wait", "127.0.0.1:1", None, "dials the referee itself"),
    ],
)
def test_mistakes_that_are_found_before_dialling(bot, address, ca, words):
    with pytest.raises(UserError, match=words):
        trio.run(play_remotely, bot, Uplink(address, TOKEN, ca), Scorecard(), 0, None)
