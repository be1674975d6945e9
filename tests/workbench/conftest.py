import contextlib
import math
from unittest.mock import Mock

import pytest
from browser import Tab, chromium
from films import dicom
from servers import Orthoscope

from orthoscope.core.serving.calls import Call, current_call
from orthoscope.records.store.cases import Cases, Change


@pytest.fixture(scope="package")
def server():
    with Orthoscope() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def key(server):
    return server.key("Dr Tester")


@pytest.fixture
def client(server, key):
    return server.client(key)


@pytest.fixture
def film(data):
    return data / "timing/isbi-151.jpg"


@pytest.fixture
def photos(data):
    return {path.name: path.read_bytes() for path in sorted(data.glob("photos/omni/*.jpg"))[:2]}


@pytest.fixture
def film_of(example):
    """Makes a DICOM film whose header names a patient."""

    def make(name="Doe^Jane", number="1042", born="20100314", sex="F", date="20190401"):
        return dicom(
            example,
            SpecificCharacterSet="ISO_IR 192",
            PatientName=name,
            PatientID=number,
            PatientBirthDate=born,
            PatientSex=sex,
            StudyDate=date,
            PixelSpacing=[0.15, 0.15],
        )

    return make


@pytest.fixture
def case(client, film):
    return client.add_film(client.create_case("chart-1", age=20).id, film, mm_per_px=0.1)


@pytest.fixture
def rewrite(server, client):
    """Changes a case in the store itself, into what only an earlier release made."""

    @contextlib.contextmanager
    def change(case):
        token = current_call.set(Call("AddFilm", math.inf, caller=client.caller()))
        with server.database() as database:
            cases = Cases(database, blobs=Mock(), outbox=Mock())
            yield (stored := cases.load(case.id))
            cases.save(Change([stored]))
        current_call.reset(token)

    return change


@pytest.fixture
def new_tab(browser, server, key):
    """The test fails if a tab is left with a console error."""
    tabs = []

    def make(place="", key=key, server=server, **options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        tabs.append(Tab(context, server, key, place))
        return tabs[-1]

    yield make
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.page.context.close()
    assert faults == []
