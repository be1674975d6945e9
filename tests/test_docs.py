"""The manual's links, its index, and what the code says of it."""

import re
from pathlib import Path

import pytest

from orthoscope.gateway.settings import GatewaySettings
from orthoscope.v1.routes import METHODS, route_of

ROOT = Path(__file__).resolve().parent.parent
INDEX = ROOT / "docs/README.md"
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*MANUAL, *sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("model_repository/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def links(page):
    """The file and the anchor of each link that stays within the repository."""
    for link in re.findall(r"\]\((?!http)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


def test_each_page_is_in_the_index():
    assert set(MANUAL) - {target for target, _ in links(INDEX)} == {INDEX}


def test_the_pages_that_the_code_names_exist():
    sources = [
        source
        for suffix in ("py", "proto", "toml", "yaml")
        for source in ROOT.glob(f"[!.]*/**/*.{suffix}")
        if "node_modules" not in source.parts
    ]
    mentions = [
        (source, page)
        for source in sources
        for page in re.findall(r"\bdocs/[a-z/-]+\.md", source.read_text())
    ]
    assert mentions
    assert [(source, page) for source, page in mentions if not (ROOT / page).exists()] == []


def test_each_route_is_in_the_api_page():
    page = (ROOT / "docs/integrators/api.md").read_text()
    public = [method.name for method in METHODS.values() if route_of(method)]
    assert [name for name in public if f"`{name}`" not in page] == []


def test_each_setting_is_in_the_operators_pages():
    text = " ".join(page.read_text() for page in ROOT.glob("docs/operators/*.md"))
    named = set(re.findall(r"`(?:ORTHOSCOPE_)?([A-Z0-9_]+)`", text))
    assert {name.upper() for name in GatewaySettings.model_fields} - named == set()
