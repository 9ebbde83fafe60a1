"""What is particular to SQLite.

Closing any handle on a file drops all of a process's POSIX locks on it. Another process would then
think that it is the last user, and delete the live log. So while a database is open, only SQLite
may open its files.
"""

import os
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import filelock
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event

from referee.errors import UserError

# A copy has this as its user_version, which is in the header and so needs no table.
_COPY_MARK = 1

_open_files: list[os.stat_result] = []
"""The databases that this process has open."""
_opening = threading.Lock()


def is_database(path: Path) -> bool:
    """Whether it is a SQLite file. False for a pipe, which this would use up."""
    try:
        if not path.is_file():
            return False
        with closing(_connect_read_only(path, "immutable=1")) as connection:
            return bool(connection.execute("PRAGMA page_count").fetchone()[0])
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    except OSError:
        return False


def refuse_database(file: str, command: str) -> None:
    """For a command that reads records from `file`. `command` is the one to suggest."""
    if is_database(Path(file)):
        raise UserError(f"{file} is a database, not a file of records; try `{command}`")


@contextmanager
def open_engine(path: Path, write: bool) -> Iterator[Engine]:
    """Creates the file if it is to be written."""
    try:
        if path.is_dir():
            raise UserError(f"a database needs the path of a file, and {path} is a folder")
        with _opening:
            if not path.exists():
                if not write:
                    raise UserError(f"there is no database at {path}")
                # It holds the secrets of deals that are still to be played.
                path.touch(mode=0o600)
            file = path.stat()
            if not any(os.path.samestat(file, other) for other in _open_files):
                _refuse_stale_log(path)
            _open_files.append(file)
    except OSError as error:
        raise UserError(f"cannot open the database {path}: {error.strerror}") from None
    real = path.resolve()
    is_writable = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
    engine = _engine(path, write) if write or is_writable else _read_only_engine(real)
    try:
        yield engine
    finally:
        engine.dispose()
        _open_files.remove(file)


def _refuse_stale_log(path: Path) -> None:
    """SQLite would apply a killed referee's log to the backup that was put in its place.

    SQLite does not tell what the header says, so this must come before the database is opened.
    """
    log = Path(f"{path}-wal")
    if log.exists() and log.stat().st_size and path.stat().st_size:
        with path.open("rb") as file:
            # Byte 18 is 2 in a database that keeps such a log.
            if file.read(19)[18:] == b"\1":
                raise UserError(
                    f"{path} is a restored copy, but {log} is left from the database that it "
                    f"replaced; remove that file and {path}-shm"
                )


def _engine(path: Path, write: bool, **options: Any) -> Engine:
    url = URL.create("sqlite", database=os.fspath(path))
    # Each size of batch is its own statement, and a cached statement keeps its last rows.
    arguments = {"timeout": 30, "cached_statements": 24}
    engine = create_engine(url, hide_parameters=True, connect_args=arguments, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        # Python's own handling would begin no transaction for reads or for a migration.
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(f"PRAGMA query_only = {not write}")

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine


def _read_only_engine(path: Path) -> Engine:
    """For a place where SQLite cannot create the log and its index, which even a reader needs.

    Another user's referee may start there at any time, so each transaction looks afresh.
    """

    def connect() -> sqlite3.Connection:
        if not Path(f"{path}-wal").exists():
            return _connect_read_only(path, "immutable=1")
        if Path(f"{path}-shm").exists():
            return _connect_read_only(path, "")
        # Nobody has it open, and in this mode SQLite builds the log's index in memory.
        no_locks = "win32-none" if sys.platform == "win32" else "unix-none"
        connection = _connect_read_only(path, f"vfs={no_locks}")
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        return connection

    engine = _engine(path, write=False, creator=connect, poolclass=NullPool)

    @event.listens_for(engine, "begin")
    def note_time(db: Connection) -> None:
        db.info["written"] = None if Path(f"{path}-shm").exists() else path.stat().st_mtime_ns

    @event.listens_for(engine, "commit")
    def check_time(db: Connection) -> None:
        # Without the index there is no lock, so a referee may have written under this reader.
        if db.info["written"] not in (None, path.stat().st_mtime_ns):
            raise sqlite3.OperationalError("it changed while it was being read; try again")

    return engine


def _connect_read_only(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&{options}", timeout=30, uri=True)


class WriterLock:
    """A lock on a file beside the database."""

    PATIENCE = 0.0

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = Path(f"{path.resolve()}.lock")
        self._held = ExitStack()

    def acquire(self) -> bool:
        """False if another referee has it."""
        try:
            lock = filelock.FileLock(self._file, thread_local=False)
            self._held.enter_context(lock.acquire(blocking=False))
        except filelock.Timeout:
            return False
        except OSError as error:
            raise UserError(f"cannot lock the database {self._path}: {error.strerror}") from None
        return True

    def release(self) -> None:
        self._held.close()

    def covers(self, db: Connection) -> bool:
        """Nothing can take this lock from a live process."""
        return True


class ReaderLock(WriterLock):
    """The same lock, for one who keeps referees away and may be unable to write beside the file."""

    def acquire(self) -> bool:
        target = self._file if self._file.exists() else self._file.parent
        if sys.platform == "win32" or os.access(target, os.W_OK):
            return super().acquire()
        import fcntl

        try:
            fcntl.flock(
                self._held.enter_context(self._file.open("rb")), fcntl.LOCK_SH | fcntl.LOCK_NB
            )
        except FileNotFoundError:
            # A referee that was playing would have made the file.
            return True
        except OSError as error:
            self.release()
            if isinstance(error, BlockingIOError):
                return False
            raise UserError(f"cannot lock the database {self._path}: {error.strerror}") from None
        return True


def use_write_ahead_log(engine: Engine) -> None:
    """With a write-ahead log, readers and the writer do not wait for each other."""
    with closing(engine.raw_connection()) as plain:
        plain.cursor().execute("PRAGMA journal_mode = WAL")


def copy_file(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def mark_as_copy(path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        copy.execute("PRAGMA journal_mode = DELETE")
        copy.execute(f"PRAGMA user_version = {_COPY_MARK}")


def is_copy(db: Connection) -> bool:
    return bool(db.exec_driver_sql("PRAGMA user_version").scalar() == _COPY_MARK)


def mark_as_original(db: Connection) -> None:
    db.exec_driver_sql("PRAGMA user_version = 0")
