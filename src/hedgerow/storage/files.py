"""Read a stored file; write one whole or not at all, and never over an input."""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from hedgerow.errors import HedgerowError

PathLike = str | os.PathLike[str]


def destination(
    path: PathLike, inputs: Iterable[PathLike] = (), suffixes: Collection[str] = ()
) -> Path:
    """Check, before any work is done, that a result may be written to `path`."""
    target = Path(path).expanduser()
    if suffixes and target.suffix.lower() not in suffixes:
        raise HedgerowError(f"Cannot write {target}: its name must end in {' or '.join(suffixes)}.")
    if not target.parent.is_dir():
        raise HedgerowError(f"Cannot write {target}: there is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        raise HedgerowError(f"Cannot write {target}: it is not a plain file. Choose another name.")
    for source in map(Path, inputs):
        same = target.exists() and source.exists() and target.samefile(source)
        if same or target.resolve() == source.resolve():
            raise HedgerowError(
                f"Will not write over {target}, which is in use. Name another file."
            )
    return target


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `path` once it is complete and on the disk."""
    target = path.resolve()
    # Not named after the target, whose name may be as long as a name can be.
    draft = target.with_name(f".hedgerow-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                _copy_access(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise HedgerowError(
            f"Cannot write {path}: {error.strerror or error}. It is left as it was."
        ) from None
    finally:
        with suppress(OSError):  # It is gone, or was never made, as on a read-only disk.
            draft.unlink()


def _copy_access(old: Path, new: Path) -> None:
    """Keep a shared file open to those who share it, and a private one private."""
    shutil.copymode(old, new)
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # the writer is not in that group
            os.chown(new, -1, old.stat().st_gid)


def write_json(content: Any, path: Path) -> None:
    with replacing(path) as file:
        file.write(
            json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n"
        )


def read_json(path: Path, advice: str, title: str = "", **options: Any) -> Any:
    """Return a file's content. An error names it after `title`, and gives the advice."""
    try:
        return json.loads(path.read_bytes(), **options)
    except OSError as error:
        raise HedgerowError(f"Cannot read {title.lower()}{path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise HedgerowError(f"{title}{path} is not valid JSON: {error}. {advice}") from None
