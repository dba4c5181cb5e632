import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_section_finds_it(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (name or page.name)).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readmes_example_is_proved(swarm):
    [command] = re.findall(r"&& swarm (prove .*)", (ROOT / "README.md").read_text(encoding="utf-8"))
    done = swarm(*shlex.split(command), "--timeout", "300", cwd=ROOT)
    assert done.returncode == 0 and done.stdout.count("-  sorry") == 2


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/proving.md").read_text(encoding="utf-8"), re.S)
    shutil.copy(ROOT / "examples/Reverse.lean", tmp_path / "Theorem.lean")
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == "mirror_mirror proved\nmirrorOnto_nil proved\n"
