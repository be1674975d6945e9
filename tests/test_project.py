"""Generated code and packaging."""

import os
import re
import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_generated_code_is_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/generate.py", tmp_path], check=True)
    fresh = {path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")}
    kept = {path.relative_to(ROOT) for path in ROOT.glob("protos/*/v1/*_pb2.py*")}
    assert fresh - kept == {Path("gateway/orthoscope/gateway/rest/openapi.json")}
    assert kept < fresh
    for name in fresh:
        assert (tmp_path / name).read_text() == (ROOT / name).read_text(), name


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    # Without `site`, the checkout's editable install is not on the path; its libraries are.
    path = os.pathsep.join(
        [str(tmp_path / "site"), *(p for p in sys.path if p.endswith("-packages"))]
    )
    command = [sys.executable, "-S", "-m", "orthoscope.cli", "demo"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True)
    assert (tmp_path / "orthoscope-demo/example.pdf").stat().st_size > 50_000


def test_no_installed_package_is_under_the_gpl():
    for package in distributions():
        stated = [
            package.metadata.get("License-Expression", ""),
            *package.metadata.get_all("Classifier", []),
        ]
        assert not re.search(r"\bA?GPL", " ".join(stated)), package.name
