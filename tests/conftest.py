import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image
from servers import Llama, lacking, needed

from orthoscope.cli import main
from orthoscope.cli.analyze import EXAMPLE

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

SLOWEST_FIRST = ["server", "training", "operations", "pacs", "reasoning", "landmarks", "crossbite"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share their servers, so one worker takes them all."""
    order = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: order.get(item.path.parent.name, len(order)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("ORTHOSCOPE_TEST_DATA", "unset"))
    if not (folder / "cephalograms").is_dir():
        lacking("real films: set ORTHOSCOPE_TEST_DATA (see docs/contributors/development.md)")
    return folder


@pytest.fixture(scope="session")
def bites(data):
    """Real photos, by what the shipped models make of them."""
    patterns = {
        "missed": "omni/201813*",  # a frontal crossbite that the starter model calls absent
        "crossbite": "omni/202005*",
        "normal": "omni/201814*",
        "side": "sb-brasil/deciduous-v10_3.jpg",
        "other side": "sb-brasil/deciduous-v10_8.jpg",
        "occlusal": "sb-brasil/deciduous-v10_4.jpg",
        "teeth apart": "sb-brasil/deciduous-v10_1.jpg",
    }
    return {name: next((data / "photos").glob(at)).read_bytes() for name, at in patterns.items()}


@pytest.fixture(scope="session")
def program():
    return needed


@pytest.fixture(scope="session")
def example():
    """The bundled average film's pixels."""
    return np.asarray(Image.open(EXAMPLE))


@pytest.fixture(scope="session")
def llama():
    with Llama() as running:
        yield running


@pytest.fixture
def cli(capsys):
    """Runs the command; gives its status, its output and its errors."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def cli_json(cli):
    def run(*arguments):
        status, out, _ = cli(*arguments, "--format", "json")
        return status, [json.loads(line) for line in out.splitlines()]

    return run
