"""Models' outputs on disk. It is only ever a convenience: any fault in it costs time alone."""

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import platformdirs

MOST_BYTES = 2 * 10**9
_AT_ONCE = 500


def cache_file() -> Path:
    folder = os.environ.get("NOISESCOPE_CACHE") or platformdirs.user_cache_path("noisescope", False)
    return Path(folder) / "outputs-1.sqlite"


def key_of(*parts: object) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()


class Cache:
    """Bytes by key. Past `MOST_BYTES`, the oldest are dropped. With no file, it keeps nothing."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._database: sqlite3.Connection | None = None
        if file is not None:
            with self._forgiving():
                file.parent.mkdir(parents=True, exist_ok=True)
                self._database = database = sqlite3.connect(file, timeout=0.5)
                database.execute("PRAGMA journal_mode = WAL")
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute("CREATE TABLE IF NOT EXISTS kept (key BLOB UNIQUE, value BLOB)")

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def get(self, key: bytes) -> bytes | None:
        return dict(self.get_many([key])).get(key)

    def get_many(self, keys: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
        for start in range(0, len(keys), _AT_ONCE):
            some, found = keys[start : start + _AT_ONCE], []
            if self._database is not None:
                with self._forgiving():
                    query = (
                        f"SELECT key, value FROM kept WHERE key IN ({','.join('?' * len(some))})"
                    )
                    found = self._database.execute(query, some).fetchall()
            yield from found

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        if (database := self._database) is not None:
            with self._forgiving(), database:
                database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", entries)
                oldest = "SELECT rowid FROM kept ORDER BY rowid LIMIT 100"
                while _bytes_used(database) > MOST_BYTES:
                    if not database.execute(f"DELETE FROM kept WHERE rowid IN ({oldest})").rowcount:
                        break

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError):  # Read-only, full, or busy with another run.
            self.close()
        except sqlite3.DatabaseError:  # Damaged, so the next run starts a new one.
            self.close()
            with contextlib.suppress(OSError):
                for ending in ("", "-wal", "-shm"):
                    Path(f"{self._file}{ending}").unlink(missing_ok=True)


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
