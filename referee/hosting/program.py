"""From the text of a BOT to a command that can be run."""

import os
import pkgutil
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

from referee.errors import UserError, suggestion
from referee.hosting.output import harmless
from referee.hosting.system import split_command
from referee.match import HUMAN, WAIT

# Only the bridge to a language model gets the model's variables. No bot gets the organiser's.
_MODEL_VARIABLES = re.compile(r"OPENAI_.*|REFEREE_LLM_.*")
_ORGANISER_VARIABLES = re.compile(r"REFEREE_(ADMIN_TOKEN|ADDRESS|TOKEN|CA|DB)|PG[A-Z]+")
_VENV_PYTHON = re.compile(r"(\./)?\.venv/bin/python[\d.]*")


@dataclass(frozen=True)
class Python:
    """What `python` means for a bot."""

    executable: str
    environments: tuple[Path, ...] = ()
    """Those that were made for it, which a sandbox has to show."""


OUR_PYTHON = Python(sys.executable)


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    folder: Path
    """Where it runs."""
    folder_hash: str = ""
    """Set if it came from a folder with a bot.toml."""
    uses_model: bool = False
    python: Python = OUR_PYTHON
    build_log: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)
    """The bot's own. A stranger may have chosen them, and one such as LD_PRELOAD runs code in any
    process that gets it. So a build never has them, and nor does anything outside a sandbox."""

    def given(self, variables: Mapping[str, str], arguments: Sequence[str] = ()) -> "Program":
        """With more variables and arguments. Raises UserError."""
        if self.uses_model and (variables or arguments):
            # They could send the organiser's key to another address.
            raise UserError("llm: takes no env and no arguments; set its variables in your shell")
        command = (*self.command, *arguments)
        return replace(self, command=command, variables={**self.variables, **variables})

    def command_in_sandbox(self) -> tuple[str, ...]:
        """It sets the variables itself, and so only once the walls and limits are up."""
        if not self.variables:
            return self.command
        settings = [f"{name}={value}" for name, value in self.variables.items()]
        # Without the shell, `env` would take a program with = in its path for one more variable.
        return ("/usr/bin/env", *settings, "/bin/sh", "-c", 'exec "$@"', "bot", *self.command)

    def environment(self) -> dict[str, str]:
        """For running it with no sandbox."""
        return {
            **inherited(self.uses_model),
            "PATH": _search_path(self.python),
            "PYTHONUNBUFFERED": "1",
            # On Windows a pipe would get the local code page, and most text would crash `print`.
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            **self.variables,
        }


def inherited(uses_model: bool = False) -> dict[str, str]:
    """The variables that a child may have."""
    secret = os.environ.get("OPENAI_API_KEY", "").strip()

    def of_the_model(name: str, value: str) -> bool:
        # The same key is often in a second variable too. A short key is a dummy, such as "none".
        return bool(_MODEL_VARIABLES.fullmatch(name)) or (len(secret) >= 12 and secret in value)

    return {
        name: value
        for name, value in os.environ.items()
        if not _ORGANISER_VARIABLES.fullmatch(name)
        and (uses_model or not of_the_model(name, value))
    }


def house_bots() -> list[str]:
    # The kit is not imported, since the referee never runs a bot's code in its own process.
    kit = find_spec("nimmt_bot")
    folders = [f"{folder}/house" for folder in (kit and kit.submodule_search_locations) or ()]
    return [module.name for module in pkgutil.iter_modules(folders) if module.name[0] != "_"]


def find_program(text: str, folder: Path, python: Python = OUR_PYTHON) -> Program:
    """The program for any BOT but a folder. Raises UserError if there is no such program."""
    kind, _, rest = text.partition(":")
    if kind == "house":
        if rest not in house_bots():
            raise UserError(f"there is no house bot {rest!r}; {suggestion(rest, house_bots())}")
        return Program(_kit_module(f"house.{rest}"), folder)
    if kind == "stdio":
        flags = ["--hello"] if rest.split()[:1] == ["--hello"] else []
        command = find_command(rest.strip().removeprefix("".join(flags)).strip(), folder, python)
        return Program((*_kit_module("stdio"), *flags, *command), folder, python=python)
    if kind == "llm":
        if not rest.strip():
            raise UserError("llm: needs the name of a model, as in llm:MODEL")
        return _model_bridge(rest)
    return Program(find_command(text, folder, python), folder, python=python)


def find_command(text: str, folder: Path, python: Python = OUR_PYTHON) -> tuple[str, ...]:
    """The words of a command, the first as a full path. A lone Python file is given `python`."""
    try:
        words = [text] if is_file(folder / text) else split_command(text)
    except ValueError as error:
        raise UserError(f"cannot split the command {text!r}: {error}") from None
    if not words or "\0" in text:
        raise UserError(f"{text!r} is not a command")
    if words[0].endswith(".py"):
        words.insert(0, python.executable)
    elif python.environments and _VENV_PYTHON.fullmatch(words[0]) and is_file(folder / words[0]):
        # The environment that was made from it has the same packages, and the kit as well.
        words[0] = python.executable
    first, *arguments = words
    script = arguments[0] if arguments and Path(first).name.startswith("python") else ""
    if script.endswith(".py") and not is_file(folder / script):
        raise UserError(f"there is no file {script!r} in {folder}{_nearest(script, folder)}")
    return (_executable(first, folder, python), *arguments)


def is_file(path: Path) -> bool:
    # Unlike Path.is_file, this does not raise for a long command.
    return os.path.isfile(path)  # noqa: PTH113


def _model_bridge(model: str) -> Program:
    """The bridge checks its own settings now, so that a mistake in them costs no match."""
    # Paths in its settings are the user's, so they start from the user's folder.
    program = Program((*_kit_module("llm"), model), Path.cwd(), uses_model=True)
    try:
        check = subprocess.run(
            [*program.command, "--check"],
            env=program.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        raise UserError(f"the bridge for the model {model[:64]!r} does not start") from None
    if check.returncode:
        raise UserError("llm: " + harmless(check.stderr).strip().rpartition("\n")[2])
    return program


def _executable(name: str, folder: Path, python: Python) -> str:
    local = str((folder / name).absolute())
    on_path = None if Path(name).name != name else shutil.which(name, path=_search_path(python))
    # One bot.toml serves every system, and a build on Windows adds the ending.
    if found := on_path or shutil.which(local) or shutil.which(f"{local}.exe"):
        return found
    if is_file(folder / name):
        if (path := Path(name)).name == "bot.toml":
            raise UserError(f"a bot is named by its folder; did you mean {str(path.parent)!r}?")
        raise UserError(f"{name!r} is not executable; chmod +x it, or name its interpreter first")
    if Path(name).name != name:
        raise UserError(f"there is no file or folder {name!r} in {folder}{_nearest(name, folder)}")
    advice = _nearest(name, folder) or _nearest_built_in(name) or "; install it, or put it on PATH"
    raise UserError(f"there is no command or folder {name!r}{advice}")


def _nearest_built_in(name: str) -> str:
    """The end of a message, if a house bot or another word for a seat is spelt almost so."""
    if name == HUMAN:
        return "; only `referee play` seats a person"
    meanings = {bot: f"house:{bot}" for bot in house_bots()} | {HUMAN: HUMAN, WAIT: WAIT}
    close = get_close_matches(name.rpartition(":")[2].lower(), meanings, 1, 0.75)
    return f"; did you mean {meanings[close[0]]!r}?" if close and meanings[close[0]] != name else ""


def _nearest(name: str, folder: Path) -> str:
    """The end of a message, if a Python file or a bot's folder here is spelt almost so."""
    # Only this folder is searched, since the name may come from a stranger's bot.toml.
    bots = [path.name for path in folder.glob("*.py")]
    bots += [path.parent.name for path in folder.glob("*/bot.toml")]
    wanted = name.removeprefix("./")
    close = [f"{wanted}.py"] if f"{wanted}.py" in bots else get_close_matches(wanted, bots, 1, 0.85)
    return f"; did you mean {close[0]!r}?" if close else ""


def _search_path(python: Python) -> str:
    """The bot's Python and ours come first, so that `python bot.py` finds the kit."""
    first = dict.fromkeys(str(Path(each.executable).parent) for each in (python, OUR_PYTHON))
    return os.pathsep.join([*first, os.environ.get("PATH", os.defpath)])


def _kit_module(name: str) -> tuple[str, ...]:
    # -P: a file in the working folder must not stand in for a module of ours.
    return (sys.executable, "-P", "-m", f"nimmt_bot.{name}")
