import json

import pytest

from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.folder import imports_between, lean_files
from lean_project.lake import setup_file


@pytest.mark.parametrize("lakefile", ["lakefile.toml", "lakefile.lean"])
async def test_lake_gives_a_file_its_name_and_options(make_project, lakefile):
    root = make_project(lakefile, build=False, A="")
    setup = await setup_file(root / "src/Demo/A.lean", print)
    assert (setup.project, setup.module) == (root, "Demo.A")
    assert json.loads(setup.setup_json)["options"] == {"autoImplicit": False}
    assert setup.readable == (root / "src/Demo/A.lean", root / ".lake/build/lib/lean")


async def test_an_unbuilt_project_gets_advice_and_is_not_built(make_project):
    root = make_project(build=False, A="", B="import Demo.A")
    with pytest.raises(EnvironmentFailure, match="Run `lake build`"):
        await setup_file(root / "src/Demo/B.lean", print)
    assert not any(root.rglob("*.olean"))


async def test_an_edited_import_is_rebuilt_but_a_dependency_never_is(make_project, tmp_path):
    (tmp_path / "dep").mkdir()
    (tmp_path / "dep/lakefile.toml").write_text('name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    (tmp_path / "dep/Dep.lean").write_text("")
    root = make_project(extra='[[require]]\nname = "dep"\npath = "../dep"\n', A="import Dep", B="import Demo.A")
    (root / "src/Demo/A.lean").write_text("import Dep\ndef brandNew := 1")
    await setup_file(root / "src/Demo/B.lean", print)
    assert b"brandNew" in (root / ".lake/build/lib/lean/Demo/A.olean").read_bytes()

    (root / "src/Demo/A.lean").write_text("import Dep\ndef broken : Nat := nowhere")
    with pytest.raises(BadInput, match=r"A.lean:2:20: .*nowhere"):
        await setup_file(root / "src/Demo/B.lean", print)

    (tmp_path / "dep/Dep.lean").write_text("def changed := 1")
    with pytest.raises(EnvironmentFailure, match="Run `lake build`"):
        await setup_file(root / "src/Demo/B.lean", print)


async def test_a_missing_import_and_a_broken_lakefile_are_named(make_project):
    root = make_project(build=False, A="import Demo.Nowhere")
    with pytest.raises(BadInput, match=r"bad import 'Demo\.Nowhere'"):
        await setup_file(root / "src/Demo/A.lean", print)
    (root / "lakefile.toml").write_text("name = ")
    with pytest.raises(EnvironmentFailure, match=r"lakefile\.toml:1"):
        await setup_file(root / "src/Demo/A.lean", print)


async def test_a_folder_is_listed_in_import_order_without_lakes_own_files(make_project):
    root = make_project(
        "lakefile.lean", build=False, A="import Demo.C", B="/- import Demo.A -/", C="module\npublic import Demo.B"
    )
    for hidden in (".lake/packages/X.lean", "src/.#A.lean"):
        (root / hidden).parent.mkdir(parents=True, exist_ok=True)
        (root / hidden).touch()
    a, b, c = (root / f"src/Demo/{name}.lean" for name in "ABC")
    assert await lean_files(root) == [b, c, a]
    assert await imports_between([a, b, c]) == {b: [], c: [b], a: [c]}
    b.write_text("import Demo.A")
    with pytest.raises(BadInput, match="import cycle"):
        await lean_files(root)
