import re
from pathlib import Path

import pytest
from films import USUAL, measured

from orthoscope.core.errors import InvalidDefinitionsError
from orthoscope.embedded import analyze

DOCS = Path(__file__).parents[2] / "docs/integrators"


@pytest.fixture
def with_definitions(tmp_path):
    def run(text, **options):
        (tmp_path / "clinic.toml").write_text(text, "utf-8-sig", newline="\r\n")
        return analyze(
            landmarks=USUAL, mm_per_px=0.1, definitions=[tmp_path / "clinic.toml"], **options
        )

    return run


def test_the_documented_file_adds_a_measurement_an_analysis_and_norms(with_definitions):
    text = re.search(r"```toml\n(.*?)```", (DOCS / "definitions.md").read_text(), re.S)[1]
    analysis = with_definitions(text, age=10, sex="f")
    results = measured(analysis)
    assert results["AF_BF"].value == pytest.approx((USUAL["A"][0] - USUAL["B"][0]) / 10)
    assert results["AF_BF"].reading == "Class II tendency"
    assert (results["ANB"].norm.norm_set, results["ANB"].norm.mean) == ("clinic", 2.5)
    assert list(analysis.analyses[-1].measurement_codes) == ["ANB", "Wits", "AF_BF"]
    assert "AF_BF" not in measured(analyze(landmarks=USUAL, mm_per_px=0.1))


def measurement(formula, unit="deg"):
    return f'[measurements.X]\nunit = "{unit}"\ndefinition = "A test."\nformula = "{formula}"'


def test_a_measurement_in_no_analysis_is_still_shown(with_definitions):
    assert list(with_definitions(measurement("SNA - 1")).analyses[-1].measurement_codes) == ["X"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[measurements", "Expected ']'"),
        ("[measurement.X]", "measurement is not expected"),
        (measurement("angle(S, N, Q)"), "Q is not defined"),
        (measurement("angle(S, N)"), "angle takes a point, a point, a point"),
        (measurement("line(S, N)"), "gives a line"),
        (measurement("angle(S, N, A"), "brackets"),
        (measurement("SNA", "mm"), "measures no length"),
        (measurement("SNA", "inch"), "unit must be one of"),
        (measurement("3"), "uses no landmark"),
        (measurement("S.real"), "may hold only"),
        (measurement("print(S)"), "may hold only"),
        (measurement("-" * 400 + "SNA"), "nested|brackets"),
        (measurement("SNA") + "\nabvoe = 'x'", "abvoe is not expected"),
        (measurement("SNA").replace(".X", ".SNA"), "already defined"),
        ("[analyses.a]\nmeasurements = ['sna']", "sna is not a measurement"),
        ("[norm_sets.n]\ncitation = 'c'\nnorms.SNA = { mean = 80 }", "needs a range"),
        ("[norm_sets.n]\ncitation = 'c'\nnorms.SNA = { mean = 80, sd = 0 }", "above 0"),
        ("[norm_sets.n]\ncitation = 'c'\nnorms.SNA = { range = [5, 1] }", "the lower first"),
        ("[norm_sets.n]\nnorms.SNA = { mean = 80, sd = 2 }", "citation is missing"),
        ("x = " + "[" * 5000, "clinic.toml"),
        ("#" * 1_000_001, "limit of 1 MB"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_is_named(with_definitions, text, cause):
    with pytest.raises(InvalidDefinitionsError, match=cause):
        with_definitions(text)
