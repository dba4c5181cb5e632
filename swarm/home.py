"""Where the library and the runs are kept."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("SWARM_HOME") or platformdirs.user_data_dir("swarm"))


def runs_folder() -> Path:
    return home() / "runs"


def default_library() -> Path:
    return home() / "library.db"
