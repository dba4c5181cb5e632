"""The versions of a policy: standard LoRA folders, each named by its contents, under the adapter's `lora/`."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from adapters.adapter import LORA
from adapters.errors import AdapterError, InfrastructureError
from adapters.history import FOLDER

TENSORS = "adapter_model.safetensors"
CONFIG = "adapter_config.json"


def require_extra(otherwise: str = "") -> None:
    if not all(map(find_spec, ("torch", "peft", "trl"))):
        advice = 'install Swarm with its extra, as in pip install ".[policy]"'
        raise InfrastructureError(f"a policy needs PyTorch: {advice}{otherwise}")


@dataclass(frozen=True)
class Weights:
    folder: Path  # the adapter's

    def path(self, name: str) -> Path | None:
        if name and not (self.folder / name / TENSORS).is_file():
            raise AdapterError(f"the adapter's policy has its weights in {self.folder / name}, and they are not there")
        return self.folder / name if name else None

    def optimizer(self, name: str) -> Path:
        return self.folder / FOLDER / f"optimizer-{Path(name).name}.pt"

    def add(self, write: Callable[[Path], object]) -> str:
        """A folder appears whole or not at all."""
        draft = self.folder / LORA / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        write(draft)
        with (draft / TENSORS).open("rb") as tensors:
            name = f"{LORA}/{hashlib.file_digest(tensors, 'sha256').hexdigest()[:12]}"
        if (self.folder / name / TENSORS).exists():
            shutil.rmtree(draft)
        else:
            shutil.rmtree(self.folder / name, ignore_errors=True)
            draft.rename(self.folder / name)
        return name

    def adopt(self, name: str, origin: "Weights") -> None:
        source = origin.path(name)
        if source and not (self.folder / name).exists():
            self.add(lambda draft: [shutil.copyfile(source / file, draft / file) for file in (TENSORS, CONFIG)])

    def discard(self, name: str) -> None:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        self.optimizer(name).unlink(missing_ok=True)
