"""Outputs appear whole or not at all: work is done in `OUTPUT.partial` and moved into place."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from florula import cluster
from florula.errors import FlorulaError

MODEL_MANIFEST = "model.json"
_LOCK = "florula.lock"


@dataclass(frozen=True)
class Stage:
    folder: Path
    """For checkpoints and the like. It outlives an interrupted run."""
    draft: Path
    """Where to write the file or folder that becomes the output."""

    @property
    def scratch(self) -> Path:
        """For files that a later run has no use for."""
        path = self.folder / "scratch"
        path.mkdir(parents=True, exist_ok=True)
        return path


def _model_entries(folder: Path) -> set[str] | None:
    """The files that the model in `folder` owns, or None if it holds no Florula model."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / MODEL_MANIFEST).read_bytes())
        if manifest["format"] == "florula-model":
            return {MODEL_MANIFEST, *manifest["files"]}
    return None


def refuse_to_replace(output: Path, force: bool, is_folder: bool, inputs: Iterable[Path] = ()) -> None:
    if not output.exists() or (is_folder and output.is_dir() and not any(output.iterdir())):
        return
    if any(os.path.exists(given) and output.samefile(given) for given in inputs):  # noqa: PTH110
        raise FlorulaError(f"{output} is one of the inputs, which are never changed. Choose another output.")
    if output.is_dir():
        owned = _model_entries(output) if is_folder else None
        if owned is None:
            raise FlorulaError(f"{output} is a folder that Florula will not replace. Choose another output.")
        for path in output.rglob("*"):
            name = path.relative_to(output).as_posix()
            if path.is_file() and name not in owned and path.name not in {".DS_Store", "Thumbs.db"}:
                raise FlorulaError(
                    f"{output} holds {name}, which is no part of the model and would be lost. "
                    "Move it out, or choose another output."
                )
    elif not output.is_file():
        raise FlorulaError(f"{output} is not an ordinary file. Choose another output.")
    if not force and output.is_dir():
        raise FlorulaError(f"{output} already holds a finished model, so nothing was done. Pass --force to replace it.")
    if not force:
        raise FlorulaError(f"{output} already exists. Pass --force to replace it, or choose another output.")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    """Without this, a power cut could leave an output with its name but not its bytes."""
    for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())


def _swap(stage: Stage, output: Path) -> None:
    _flush(stage.draft)
    aside = stage.folder / "replaced"
    try:
        if output.exists() and (output.is_dir() or stage.draft.is_dir()):
            _remove(aside)
            output.rename(aside)
        stage.draft.replace(output)
    except PermissionError as error:
        if aside.exists() and not output.exists():
            aside.rename(output)
        raise FlorulaError(
            f"{output} cannot be replaced; it may be open in another program, such as Excel. "
            f"Close it and run the command again, or take the finished output from {stage.draft}."
        ) from error


@contextmanager
def _staged_alone(output: Path, force: bool, is_folder: bool, inputs: Iterable[Path]) -> Iterator[Stage]:
    from filelock import FileLock, Timeout

    output = output.resolve()
    folder = output.with_name(output.name + ".partial")
    if (folder / "replaced").exists() and not output.exists():  # killed between the swap's two moves
        (folder / "replaced").rename(output)
    refuse_to_replace(output, force, is_folder, inputs)
    if folder.is_file() or (folder.exists() and any(folder.iterdir()) and not (folder / "florula").exists()):
        raise FlorulaError(f"{folder} is in the way and is not Florula's. Move it, or choose another output.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "florula").touch()
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise FlorulaError(f"Another Florula command is writing {output}. Wait for it to end.") from None
    stage = Stage(folder, folder / f"draft{output.suffix}")
    keep = True
    try:
        _remove(stage.draft)
        yield stage
        refuse_to_replace(output, force, is_folder)
        _swap(stage, output)
        keep = False
    finally:
        shutil.rmtree(folder / "scratch", ignore_errors=True)
        lock.release()
        if not keep or {path.name for path in folder.iterdir()} <= {_LOCK, "florula"}:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def staged(
    output: Path, force: bool = False, *, is_folder: bool = False, inputs: Iterable[Path] = ()
) -> Iterator[Stage]:
    """Moves `stage.draft` to `output` once the block ends well, and only then drops any old output.

    All workers of a job get the stage, and the first one owns it.
    """
    with ExitStack() as owned:
        stage = cluster.on_main(lambda: owned.enter_context(_staged_alone(output, force, is_folder, inputs)))
        if not all(cluster.gather(stage.folder.exists())):
            raise FlorulaError(f"Not every worker can see {stage.folder}. Put the output on a shared file system.")
        yield stage
        cluster.gather(None)
        cluster.on_main(owned.close)


@contextmanager
def staged_together(
    outputs: Mapping[str, Path], force: bool, inputs: Iterable[Path], folders: Iterable[str] = ()
) -> Iterator[dict[str, Stage]]:
    """A stage for each output, under its name. Those named in `folders` are folders."""
    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise FlorulaError("Each output needs a name of its own.")
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(staged(path, force, is_folder=name in folders, inputs=inputs))
            for name, path in outputs.items()
        }


def write_whole(path: Path, content: bytes | memoryview) -> None:
    """Replaces a small file in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def unused_name(path: Path) -> Path:
    """`path`, or else the first of `path-2`, `path-3`, ... that is free."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(name for name in chain([path], names) if not name.exists())
