import os
import re
import tomllib
from pathlib import Path

import pytest

from referee.cli.new import new
from referee.errors import UserError
from referee.submissions import STARTERS, find_starter
from tests.commands import referee, refusal

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/authors/kits.md").read_text(encoding="utf-8")


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_manuals_first_steps(tmp_path):
    commands = re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1].splitlines()

    made, played, _ = [referee(*command.split()[1:], cwd=tmp_path) for command in commands]

    assert commands[1] in made.stdout
    assert re.search(r"\d +my_bot +2 ", played.stdout)


@pytest.mark.parametrize("language", STARTERS)
def test_a_project_has_its_sources_and_no_build_output(language, tmp_path):
    folder, starter = tmp_path / "not" / "yet", STARTERS[language]

    new(language, folder)

    files = files_in(folder)
    assert {"bot.toml", "README.md", ".gitignore", starter.bot_file} <= files
    assert starter.bot_file in (folder / "README.md").read_text(encoding="utf-8")
    assert "run" in tomllib.loads((folder / "bot.toml").read_text(encoding="utf-8"))
    ignored = (folder / ".gitignore").read_text(encoding="utf-8").split()
    assert [name for name in files if name.startswith((*ignored, "Cargo.lock"))] == []


def test_java_gets_every_protocol_file_that_its_own_import(tmp_path):
    new("java", tmp_path)

    protocol = tmp_path / "proto"
    sources = "".join(path.read_text(encoding="utf-8") for path in protocol.rglob("*.proto"))
    imported = set(re.findall(r'import "(referee/.*)"', sources))
    assert files_in(protocol) == imported | {"referee/v1/play.proto"}


@pytest.mark.parametrize(("word", "language"), [("Go", "go"), ("ts", "typescript")])
def test_a_language_has_other_names(word, language):
    assert find_starter(word) == STARTERS[language]


@pytest.mark.parametrize(("word", "advice"), [("pyhton", "'python'?"), ("c++", "stdio:COMMAND")])
def test_an_unknown_language_gets_advice(word, advice, tmp_path):
    with pytest.raises(UserError, match=re.escape(advice)):
        new(word, tmp_path / "bot")

    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("there", "folder", "cause"),
    [
        ("bot.py", ".", "is not empty"),
        ("notes.txt", ".", "is not empty"),
        (".gitignore", ".", ".gitignore is in the way"),
        ("bot", "bot", "bot is in the way"),
        ("bot", "bot/inner", "bot is in the way"),
        ("bot", "new/" + "x" * 300, "cannot write"),
    ],
    ids=["bot", "other", "hidden", "file", "under a file", "long name"],
)
def test_a_refusal_leaves_everything_as_it_was(there, folder, cause, tmp_path):
    (tmp_path / there).write_text("mine")

    with pytest.raises(UserError, match=cause):
        new("rust", tmp_path / folder)

    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(there, "mine")]


def test_a_fresh_repository_is_a_good_place(tmp_path):
    (tmp_path / ".git").mkdir()

    new("python", tmp_path)

    assert (tmp_path / "bot.py").is_file()


@pytest.mark.parametrize("name", ["wait", "human", "-bot"])
def test_a_folder_that_looks_like_something_else_is_printed_as_a_path(
    name, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)

    new("python", Path(name))

    assert f"referee check .{os.sep}{name}\n" in capsys.readouterr().out


def test_a_missing_toolchain_is_named_by_new_and_by_play(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))

    new("go", tmp_path / "bot")
    done = referee("play", "6nimmt", tmp_path / "bot", "house:random", status=2)

    assert "install Go 1.26" in capsys.readouterr().err
    (line,) = done.stderr.splitlines()
    assert "'go'; install it" in line


def test_a_game_that_the_bot_does_not_play_is_refused(tmp_path):
    new("python", tmp_path)
    bot = tmp_path / "bot.py"
    bot.write_text(bot.read_text().replace("def choose_play", "def unused"))

    line = refusal("play", "11nimmt", tmp_path, "house:random")

    assert "11nimmt" in line
    assert "6nimmt-logic" in line


def test_the_manual_shows_the_files_and_methods_that_the_kits_have():
    decisions = re.findall(r"^\| .* \| `(\w+)` \| `(\w+)` \| `(\w+)` \|", MANUAL, re.MULTILINE)
    assert len(decisions) == 7
    snake, camel, pascal = zip(*decisions, strict=True)
    declared = {
        "python/nimmt_bot/bot.py": snake,
        "rust/nimmt/src/bot.rs": snake,
        "typescript/src/kit/bot.ts": camel,
        "java/src/main/java/nimmt/kit/*Bot.java": camel,
        "go/nimmt/bot.go": pascal,
    }
    for pattern, names in declared.items():
        source = "".join(path.read_text("utf-8") for path in ROOT.glob(f"clients/{pattern}"))
        assert [name for name in names if not re.search(rf"\b{name}\??\(", source)] == []
    assert all(f"`{starter.bot_file}`" in MANUAL for starter in STARTERS.values())
    hosting = (ROOT / "docs/organisers/hosting.md").read_text("utf-8")
    assert f"```toml\n{(ROOT / 'clients/go/bot.toml').read_text('utf-8')}```" in hosting
