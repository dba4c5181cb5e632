"""A project's `swarm.toml`. It may come from a stranger, so it has no say in models, spending, axioms or output."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from lean_project.cache import Report
from lean_project.errors import BadInput
from lean_project.lake import project_root
from swarm.find_adapter import named_adapters
from swarm.settings import MOST_WORKERS, Settings

NAME = "swarm.toml"
MAX_BYTES = 2**16


class _File(Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    timeout: Annotated[float, Meta(gt=0, le=1e7)] | None = None
    workers: Annotated[int, Meta(ge=1, le=MOST_WORKERS)] | None = None
    seed: int | None = None
    adapter: Annotated[str, Meta(min_length=1)] | None = None
    library: Annotated[str, Meta(min_length=1)] | bool | None = None


def with_project_settings(
    paths: Iterable[str | PathLike[str]], given: dict[str, object], report: Report, is_bench: bool = False
) -> Settings:
    """The settings of the paths' project, under those that the user gave."""
    files = sorted({file for path in paths if (file := _root(Path(path)) / NAME).is_file()})
    if len(files) > 1:
        raise BadInput(f"{files[0]} and {files[1]} both apply; prove one project at a time")
    found = _read(files[0]) if files else {}
    if found:
        report(f"Using the settings in {files[0]}")
    if is_bench or given.keys() & {"library", "use_library"}:
        found = {name: value for name, value in found.items() if name not in ("library", "use_library")}
    if "adapter" in found and "adapter" not in given:
        found["policy"] = "off"  # it names a model to download
    return Settings.given(found | given | {"read_project_settings": False})


def _root(path: Path) -> Path:
    return project_root(path) or (path if path.is_dir() else path.parent).resolve()


def _read(path: Path) -> dict[str, object]:
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_BYTES >> 10} KiB")
    try:
        file = msgspec.toml.decode(path.read_bytes().decode("utf-8-sig"), type=_File)
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except msgspec.ValidationError as error:
        raise BadInput(f"{path}: {error}. It can set {', '.join(_File.__struct_fields__[1:])}") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"{path}: {error}") from error
    values: dict[str, object] = {"timeout": file.timeout, "workers": file.workers, "seed": file.seed}
    if file.adapter:
        values["adapter"] = file.adapter if file.adapter in named_adapters() else _inside(path, file.adapter)
    if isinstance(file.library, str):
        values["library"] = _inside(path, file.library)
    else:
        values["use_library"] = file.library
    return {name: value for name, value in values.items() if value is not None}


def _inside(settings_file: Path, name: str) -> str:
    if "\0" in name or not (place := (settings_file.parent / name).resolve()).is_relative_to(settings_file.parent):
        raise BadInput(f"{settings_file}: {name} is outside the project; give it on the command line instead")
    return str(place)
