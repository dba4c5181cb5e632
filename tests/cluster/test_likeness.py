import anyio

from lean_project.lake import setup_file
from swarm.cluster.likeness import Likeness, compiled_imports


def test_an_import_that_differs_or_is_missing_is_named(tmp_path, plain_lake):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "Base"\n[[lean_lib]]\nname = "Middle"\n')
    (tmp_path / "Base.lean").write_text("def limit := 1\n")
    (tmp_path / "Middle.lean").write_text("import Base\n")
    (tmp_path / "Use.lean").write_text("import Middle\n")
    assert plain_lake("build", "Middle", cwd=tmp_path).returncode == 0
    setup = anyio.run(setup_file, tmp_path / "Use.lean", print)
    wanted = Likeness.here(setup.toolchain, compiled_imports(setup))

    def fault():
        return Likeness.here(setup.toolchain, list(wanted.imports)).fault(wanted)

    assert fault() is None
    (tmp_path / "Base.lean").write_text("def limit := 2\n")
    assert plain_lake("build", "Base", cwd=tmp_path).returncode == 0
    assert fault().endswith("Base.olean differs")
    next(tmp_path.rglob("Base.olean")).unlink()
    assert fault().endswith("Base.olean is missing")
