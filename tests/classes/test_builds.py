"""A folder's hash, and a bot's own Python packages. pip sees only wheels that a test has made."""

import sysconfig
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from referee.cluster.bundle import pack
from referee.config import parse_file
from referee.errors import UserError
from referee.hosting import Builder, Children, PrivateFiles, VenueSettings
from referee.hosting.folder_hash import NOTES, hash_folder, noting_writes
from referee.hosting.program import OUR_PYTHON
from referee.hosting.sandbox import open_sandbox
from referee.match import BotSpec
from referee.service.run import RunSettings, with_class_memory
from referee.transport import Listen
from tests import needs
from tests.classes.download import LOW, TOML, offline_pip, write, write_wheel
from tests.league.club import toml

SITE = sysconfig.get_path("purelib", "venv", {"base": ".venv"})


@pytest.fixture
def children(tmp_path, monkeypatch):
    for name, value in offline_pip(tmp_path).items():
        monkeypatch.setenv(name, value)
    with closing(Children()) as children:
        yield children


def importing(*modules):
    """A bot that builds only if its Python has these modules and the kit."""
    return {
        "bot.toml": f'build = "python bot.py"\n{TOML}',
        "bot.py": f"import nimmt_bot, {', '.join(modules)}",
    }


@pytest.mark.parametrize("name", ["src/build/main.py", "build/main.py", "dist/a.js", ".lib/a.py"])
def test_the_hash_covers_source_in_any_folder(tmp_path, name):
    assert hash_folder(write(tmp_path, {name: "1"})) != hash_folder(write(tmp_path, {name: "2"}))


async def test_building_in_place_does_not_change_the_hash(tmp_path, children):
    script = "mkdir -p out; echo $$ > out/made.py; echo $$ >> lock.json; rm -f stale"
    files = {"bot.toml": f'build = "sh make.sh"\n{TOML}', "make.sh": script, "bot.py": LOW}
    folder = write(tmp_path / "bot", files | {"lock.json": "", "stale": "1"})
    handed_in, spec = hash_folder(folder), BotSpec("bot", tmp_path)
    for _ in range(3):
        assert (await Builder(children).program(spec)).folder_hash == handed_in
    assert hash_folder(folder) == handed_in
    for name in ("lock.json", "out/made.py", "new.txt"):
        before = hash_folder(folder)
        assert hash_folder(write(folder, {name: "by hand"})) != before


async def test_a_bots_log_is_no_change_but_an_edit_is_caught_at_its_next_start(tmp_path, children):
    folder, builder = write(tmp_path / "bot", {"bot.toml": TOML, "bot.py": LOW}), Builder(children)
    spec = BotSpec("bot", tmp_path, pinned=hash_folder(folder))
    program = await builder.program(spec)
    async with builder.playing(program, spec):
        write(folder, {"debug.log": "1"})
    write(folder, {"debug.log": "after a kill"})
    async with builder.playing(program, spec):
        write(folder, {"random.py": ""})
    with pytest.raises(UserError, match="has changed"):
        async with builder.playing(program, spec):
            pass
    with pytest.raises(UserError, match="has changed"):
        await Builder(children).program(spec)


async def test_a_folder_can_be_started_and_entered_while_a_bot_writes_in_it(tmp_path, children):
    folder, builder = write(tmp_path / "bot", {"bot.toml": TOML, "bot.py": LOW}), Builder(children)
    spec = BotSpec("bot", tmp_path, pinned=hash_folder(folder))
    program = await builder.program(spec)
    async with builder.playing(program, spec):
        write(folder, {"learnt.json": "1"})
        async with builder.playing(program, replace(spec, run="env RISK=2 bot")):
            assert (await builder.program(BotSpec("bot", tmp_path))).folder_hash == spec.pinned
        assert hash_folder(write(folder, {"bot.py": ""})) != spec.pinned
    assert hash_folder(write(folder, {"bot.py": LOW})) == spec.pinned


async def test_a_build_that_is_under_way_does_not_change_the_hash(tmp_path):
    handed_in = hash_folder(write(tmp_path, {"bot.py": LOW, "lock.json": "1"}))
    async with noting_writes(tmp_path, PrivateFiles(), builds=True):
        assert hash_folder(write(tmp_path, {"made.py": "", "lock.json": "2"})) == handed_in


def test_forged_notes_hide_nothing_from_a_sandbox(tmp_path):
    write(tmp_path, {"weights": "1", NOTES: '{"weights": [null, null]}'})
    first = hash_folder(tmp_path, confined=True)
    assert hash_folder(write(tmp_path, {"weights": "2"}), confined=True) != first


async def test_a_zip_has_its_folders_hash_here_and_on_a_worker(tmp_path, children):
    files = {"bot.toml": TOML, "bot.py": LOW}
    write(tmp_path, {"ann.zip": {f"work/{name}": text for name, text in files.items()}})
    spec, builder = BotSpec("submission:ann.zip", tmp_path), Builder(children)
    there = pack(spec).unpack(tmp_path / "worker")
    hashes = {(await builder.program(each)).folder_hash for each in (spec, spec, there)}
    assert hashes == {hash_folder(write(tmp_path / "plain", files))}


async def test_what_cannot_be_made_out_is_reported_with_what_was_found(tmp_path, children):
    write(tmp_path, {"ann/essay.pdf": "", "ann/bot.rar": ""})
    with pytest.raises(UserError, match=r"ann: it has no bot.toml .* found bot.rar, essay.pdf"):
        await Builder(children).program(BotSpec("submission:ann", tmp_path))


async def test_a_plain_folder_uses_our_python_and_leaves_no_trace(tmp_path, children):
    write(tmp_path / "bot", {"bot.toml": TOML, "bot.py": LOW})
    assert (await Builder(children).program(BotSpec("bot", tmp_path))).python == OUR_PYTHON
    assert len(list(tmp_path.rglob("*"))) == 3


async def test_requirements_are_installed_once(tmp_path, children):
    write_wheel(tmp_path / "wheels", "sums", "")
    write(tmp_path / "bot", importing("sums") | {"requirements.txt": "sums\nnumpy\n"})
    first, second = [await Builder(children).program(BotSpec("bot", tmp_path)) for _ in range(2)]
    assert "installed sums-1.0\n" in first.build_log
    assert (second.build_log, second.command) == ("", first.command)


async def test_a_bot_starts_without_requirements_that_cannot_be_had(tmp_path, children):
    write(tmp_path / "bot", importing("json") | {"requirements.txt": "no-such-wheel"})
    program = await Builder(children).program(BotSpec("bot", tmp_path))
    assert "no-such-wheel" in program.build_log
    assert "could not be installed" in program.build_log


async def test_a_venv_is_used_with_the_kit(tmp_path, children):
    write(tmp_path / "bot", importing("mine") | {f"{SITE}/mine.py": "print('found')"})
    assert (await Builder(children).program(BotSpec("bot", tmp_path))).build_log == "found\n"


async def test_a_strangers_packages_run_only_in_the_sandbox(tmp_path, children):
    needs.sandbox()
    trace = tmp_path / "outside"
    leave_trace = (
        f"import os; os.path.isdir({str(tmp_path / 'wheels')!r}) and open({str(trace)!r}, 'w')"
    )
    write_wheel(tmp_path / "wheels", "allowed", "")
    write_wheel(tmp_path / "bot/vendor", "vendored", leave_trace)
    write_wheel(tmp_path / "bot", "beside", "")
    own = {f"{SITE}/mine.py": "", f"{SITE}/start.pth": leave_trace, "pip.py": leave_trace}
    own["requirements.txt"] = "--find-links vendor\nvendored\nallowed\nbeside\n"
    write(tmp_path / "bot", importing("mine", "vendored", "allowed", "beside") | own)
    write(tmp_path, {"allowed.txt": "allowed"})
    spec = replace(BotSpec("bot", tmp_path), requirements=tmp_path / "allowed.txt")
    program = await Builder(children, await open_sandbox(children, [])).program(spec)
    assert "installed beside-1.0 vendored-1.0\n" in program.build_log
    assert Path(program.command[0]).is_relative_to(program.folder)
    assert not trace.exists()


@pytest.mark.parametrize(("given", "expected"), [(None, 3500 << 20), (20 << 30, 20 << 30)])
def test_a_class_has_a_lower_default_for_memory(monkeypatch, given, expected):
    monkeypatch.setattr("referee.service.run.default_bot_memory", lambda: 32 << 30)
    settings = RunSettings(Path("class.toml"), VenueSettings(bot_memory=given), Listen())
    file = parse_file(toml({}, bots="*"), "class.toml")
    assert with_class_memory(settings, file).bot_memory == expected
