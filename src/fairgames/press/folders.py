"""Write results into a folder without harming what the user keeps there.

A ledger in the folder lists each file that we wrote, with its digest and the job that
wrote it. Only a file that still matches its line is ever replaced or removed.
"""

import hashlib
import json
import os
import signal
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

LEDGER = ".fairgames.json"
Ledger = dict[str, list[str]]  # {file: [digest, job]}


class Refusal(Exception):
    """Something that the user can put right, said in one line."""


def intact(folder: Path) -> Ledger:
    """The ledger's lines for the files that are still as we wrote them."""
    path = folder / LEDGER
    try:
        lines = json.loads(path.read_bytes())["files"] if path.exists() else {}
        return {
            name: [written, job]
            for name, (written, job) in lines.items()
            if (folder / name).resolve().is_relative_to(folder.resolve())
            and digest(folder / name) == written
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Refusal(f"{path} is damaged. Remove it, or use another folder.") from None


def digest(path: Path) -> str | None:
    is_plain_file = path.is_file() and not path.is_symlink()
    return hashlib.sha256(path.read_bytes()).hexdigest() if is_plain_file else None


def write_ledger(folder: Path, ledger: Ledger) -> None:
    text = json.dumps({"format": 1, "files": ledger}, indent=0, sort_keys=True)
    (folder / LEDGER).write_text(text, encoding="utf-8")


def check_free(
    folder: Path, names: Collection[str], job: str, shared: str = ""
) -> None:
    """Refuse if writing `names` would replace anything but `job`'s own earlier files.

    The file `shared` may be any job's.
    """
    ledger = intact(folder)
    for name in names:
        path = folder / name
        owner = ledger[name][1] if name in ledger else None
        if os.path.lexists(path) and owner != job and not (owner and name == shared):
            why = (
                f'comes from "fairgames {owner}"'
                if owner
                else "is yours, or was changed"
            )
            raise Refusal(f"{path} {why}. Move it away, or choose another folder.")
        for parent in path.parents:
            if os.path.lexists(parent) and not parent.is_dir():
                raise Refusal(f"{parent} is not a folder. Move it, or choose another.")


def publish(
    files: Mapping[str, bytes], folder: Path, job: str, shared: str = ""
) -> None:
    """Replace `job`'s earlier files in `folder` with `files`: all of them or none."""
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    changed = [name for name in files if digest(folder / name) != digests[name]]
    check_free(folder, changed, job, shared)
    ledger = intact(folder)
    stale = [name for name in ledger if ledger[name][1] == job and name not in files]
    ledger = {name: line for name, line in ledger.items() if name not in stale}
    ledger |= {name: [digests[name], job] for name in changed}

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fairgames-", dir=folder) as temporary:
        # A full disk fails here, before anything is replaced.
        staged = Path(temporary)
        for number, name in enumerate(changed):
            (staged / str(number)).write_bytes(files[name])
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_ledger(staged, ledger)
        with _uninterrupted():
            for number, name in enumerate(changed):
                os.replace(staged / str(number), folder / name)
            os.replace(staged / LEDGER, folder / LEDGER)
            for name in stale:
                (folder / name).unlink()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    stops = signal.SIGINT, signal.SIGTERM
    handlers = [signal.signal(stop, signal.SIG_IGN) for stop in stops]
    try:
        yield
    finally:
        for stop, handler in zip(stops, handlers):
            signal.signal(stop, handler)
