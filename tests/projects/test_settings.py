import pytest

from lean_project.errors import BadInput
from swarm.api import prove
from swarm.project_settings import with_project_settings
from swarm.settings import Settings


@pytest.fixture
def read(make_project):
    root = make_project(build=False, A="")

    def settings(content, given=(), **options):
        (root / "swarm.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return with_project_settings([f"{root}/src/Demo/A.lean:3"], dict(given), print, **options)

    settings.root = root
    return settings


def test_the_projects_settings_apply_under_the_command_lines(read):
    settings = read('\ufefftimeout = 7\r\nworkers = 3\r\nadapter = "bare"\r\nlibrary = ".lake/l.db"', {"workers": 1})
    assert (settings.timeout, settings.workers, settings.adapter) == (7, 1, "bare")
    assert settings.library == str(read.root / ".lake/l.db")
    assert not read("library = false").use_library
    assert read("library = false", {"library": "mine.db"}).use_library
    assert read('library = "l.db"', is_bench=True).library is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('base_url = "http://localhost:1"', "unknown field `base_url`. It can set timeout"),
        ('output = "Other.lean"', "unknown field `output`"),
        ('allowed_axioms = ["sorryAx"]', "unknown field `allowed_axioms`"),
        ('library = "../elsewhere.db"', "outside the project"),
        ('adapter = "/"', "outside the project"),
        ("workers = 0", r"\$\.workers"),
        ("timeout = nan", r"\$\.timeout"),
        ("version = 2", r"\$\.version"),
        ("seed = 1\ntimeout = ", "swarm.toml: "),
        ("timeout = 3".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_a_project_may_not_set_is_refused_by_name(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


def test_a_link_cannot_carry_the_library_out_of_the_project(read, tmp_path):
    (read.root / "out").symlink_to(tmp_path)
    with pytest.raises(BadInput, match="outside the project"):
        read('library = "out/l.db"')


def test_the_python_interface_reads_them_too(read):
    read('library = "lemmas.db"')
    prove(read.root, Settings(read_project_settings=False))
    assert not (read.root / "lemmas.db").exists()
    prove(read.root, Settings(price=(1, 2), hints=("any",)))
    assert (read.root / "lemmas.db").exists()
