import pytest

LAKEFILES = {
    "lakefile.toml": """
name = "demo"
defaultTargets = ["Demo"]
leanOptions = { autoImplicit = false }

[[lean_lib]]
name = "Demo"
globs = ["Demo.+"]
srcDir = "src"
""",
    "lakefile.lean": """
import Lake
open Lake DSL
package demo where leanOptions := #[⟨`autoImplicit, false⟩]
@[default_target] lean_lib Demo where
  globs := #[.submodules `Demo]
  srcDir := "src"
""",
}


@pytest.fixture
def make_project(tmp_path, plain_lake):
    """A Lake project with one module of the library `Demo` for each keyword."""

    def make(lakefile="lakefile.toml", build=True, extra="", **modules):
        root = tmp_path / "my projét"
        (root / "src" / "Demo").mkdir(parents=True)
        (root / lakefile).write_text(LAKEFILES[lakefile] + extra, encoding="utf-8")
        for name, text in modules.items():
            (root / "src" / "Demo" / f"{name}.lean").write_text(text, encoding="utf-8")
        if build:
            built = plain_lake("build", cwd=root)
            assert built.returncode == 0, built.stdout + built.stderr
        return root

    return make
