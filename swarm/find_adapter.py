"""What `--adapter NAME_OR_DIR` means."""

from pathlib import Path

from adapters.adapter import MANIFEST, Adapter
from adapters.errors import AdapterError
from swarm.home import home

BUILTIN = Path(__file__).parent / "builtin"


def named_adapters() -> dict[str, Path]:
    """The built-in adapters, and the user's own under SWARM_HOME/adapters."""
    manifests = [*(home() / "adapters").glob(f"*/{MANIFEST}"), *BUILTIN.glob(f"*/{MANIFEST}")]
    return dict(sorted({path.parent.name: path.parent for path in manifests}.items()))


def is_adapter(name_or_folder: str) -> bool:
    return name_or_folder in named_adapters() or (Path(name_or_folder) / MANIFEST).is_file()


def adapter_folder(name_or_folder: str) -> Path:
    """A name wins over a folder of that name, so that no project can replace `default`; write `./default` for that."""
    named = named_adapters()
    if name_or_folder in named:
        return named[name_or_folder]
    if not Path(name_or_folder).is_dir():
        raise AdapterError(f"no adapter `{name_or_folder}`: give a folder, or one of {', '.join(named)}")
    return Path(name_or_folder)


def find_adapter(name_or_folder: str) -> Adapter:
    return Adapter.load(adapter_folder(name_or_folder))
