"""The pipeline runs outside the checkout, installed from a wheel or from a git URL."""

import shutil
import sys
import sysconfig

import pytest

from tests.support import ROOT, read_one, run, shell

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in ("bin", "rsttools", "models"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "MANIFEST.in", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    shell(
        "git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm test", cwd=folder
    )
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_pipeline_runs(repository, tmp_path, way):
    source = f"git+{repository.as_uri()}"
    if way == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", source)
    # The dependencies are borrowed, to save installing torch again. Their folder's own .pth files are not read.
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    assert run(
        venv / "bin/python", "-c", "import rsttools.model_files.shipped as s; print(s.FOLDER)", cwd="/"
    ).stdout.startswith(str(venv))
    pipeline = f"{venv}/bin/rst-seg | {venv}/bin/rst-parse | tee out.dis | {venv}/bin/rst-convert --to html"
    assert "<script>" in shell(pipeline, stdin="We stayed in because it rained.", cwd=tmp_path).stdout
    assert read_one((tmp_path / "out.dis").read_text()).edus == ["We stayed in", "because it rained."]
