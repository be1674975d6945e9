"""The figures of `orthoscope evaluate landmarks`, as tables."""

from typing import NamedTuple

from orthoscope.cli.terminal import paragraph, show_table
from orthoscope.core.scores import SDR_MM
from orthoscope.training.landmarks import evaluation
from orthoscope.training.landmarks.dataset import STAND_IN_SN_MM
from orthoscope.training.landmarks.evaluation import Figures


class _Column(NamedTuple):
    heading: str
    key: str
    digits: int
    whose: str | None = "model"  # None for a figure of the row itself

    def figure(self, row: Figures) -> float | None:
        figures: dict[str, float] = row[self.whose] if self.whose else row
        return figures.get(self.key)


_DETECTION = (
    _Column("Films", "films", 0, None),
    _Column("Points", "points", 0, None),
    _Column("MRE", "mre_mm", 3),
    _Column("SD", "sd_mm", 2),
    _Column("Worst", "worst_mm", 1),
    *(_Column(f"SDR {mm:g}", f"sdr_{mm:g}mm", 1) for mm in SDR_MM),
    _Column("Clinicians: MRE", "mre_mm", 2, "clinicians"),
    _Column("SDR 2", "sdr_2mm", 1, "clinicians"),
)
_CLASSIFICATION = (
    _Column("Plain", "plain", 1),
    _Column("Balanced", "balanced", 1),
    _Column("Clinicians: plain", "plain", 1, "clinicians"),
    _Column("balanced", "balanced", 1, "clinicians"),
)


def show(figures: Figures) -> None:
    paragraph(
        f"{figures['films']} films, of which {len(figures['refused'])} were refused and are not "
        f"scored. {figures['scored_with_stand_in_scale']} have no scale and are scored as if S-N "
        f"were {STAND_IN_SN_MM} mm. {_reference(figures)}"
    )
    if figures["points_let_stand"]:
        paragraph(
            f"{figures['points_let_stand']} of the points were placed by a model, and a clinician "
            "only let them stand. They flatter that model."
        )
    _scores("Overall", figures["overall"], _DETECTION)
    if figures["with_school"]:
        paragraph(
            "In the next table alone, each point is first moved by the habit of its set's "
            "clinicians, as learnt from that set's training films. An analysis does not do that."
        )
        _scores("With each set's habits", figures["with_school"], _DETECTION)
    _scores("By device", figures["by_device"], _DETECTION)
    for name, rows in figures["by_landmark"].items():
        _scores(f"By landmark, {name}", rows, _DETECTION)
    for name, rows in figures["classification"].items():
        _scores(f"SCR %, {name}", rows, _CLASSIFICATION)
    show_table(
        (
            *("Uncertainty", "Median radius", "% in radius", "% flagged"),
            *(f"% flagged of errors > {evaluation.GROSS_MM} mm", "% of measurements in interval"),
        ),
        [list(row.values()) for row in figures["uncertainty"]],
        digits=[2, 1, 1, 1, 1],
    )


def _reference(figures: Figures) -> str:
    if not figures["traced_by_two"]:
        return "Errors are in mm from one clinician's tracing."
    return (
        "Errors are in mm from the mean of a film's clinicians. The clinicians' columns compare "
        f"one with the other, on the {figures['traced_by_two']} films that two traced."
    )


def _scores(title: str, rows: list[Figures], columns: tuple[_Column, ...]) -> None:
    """A column that no row has a figure for is left out."""
    shown = [c for c in columns if any(c.figure(row) is not None for row in rows)]
    show_table(
        (title, *(column.heading for column in shown)),
        [[row["name"], *(column.figure(row) for column in shown)] for row in rows],
        digits=[column.digits for column in shown],
    )
