"""An analysis as files."""

import io
from collections.abc import Callable
from functools import cached_property, partial

from PIL import Image

from orthoscope.analysis.report import data, text
from orthoscope.analysis.report.pdf import as_pdf
from orthoscope.analysis.report.pdf_photos import ReadPhoto, photos_part
from orthoscope.analysis.report.picture import draw_tracing
from orthoscope.analysis.report.subject import Subject, of_header, patient_facts, with_header
from orthoscope.analysis.report.svg import as_svg
from orthoscope.core.imaging import Film, Header, read_film
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.cases_pb2 import Case
from orthoscope.v1.gateway_pb2 import REPORT_FORMAT_CSV, REPORT_FORMAT_PNG, REPORT_FORMAT_SVG, File


class Report:
    """`source` is what the report says that it is of: a file's name, or a case's.

    A stored case has a `subject`. Otherwise the film's header names the patient.
    """

    def __init__(
        self,
        analysis: Analysis,
        image: bytes | None,
        source: str,
        case: Case | None = None,
        read_photo: ReadPhoto | None = None,
        read: Callable[[bytes], Film] = read_film,
        subject: Subject | None = None,
    ) -> None:
        self._analysis, self._image, self._source = analysis, image, source
        self._case, self._read_photo = case or Case(), read_photo
        self._read, self._stored = read, subject

    @cached_property
    def _film(self) -> Film | None:
        return self._read(self._image) if self._image else None

    @cached_property
    def picture(self) -> Image.Image:
        return draw_tracing(self._analysis, self._film)

    @cached_property
    def _subject(self) -> Subject:
        header = self._film.header if self._film else Header()
        return with_header(self._stored, header) if self._stored else of_header(header)

    @property
    def _standing(self) -> str:
        return text.standing(self._case) if self._case.id else ""

    def pdf(self) -> bytes:
        photos = partial(photos_part, self._case, self._read_photo)
        return as_pdf(
            self._analysis, self.picture, self._source, self._subject, self._standing, photos
        )

    def png(self) -> bytes:
        file = io.BytesIO()
        self.picture.save(file, "PNG", compress_level=1)
        return file.getvalue()

    def svg(self) -> bytes:
        facts = [
            *patient_facts(self._subject.identity),
            ("Film taken", str(self._subject.film)),
            ("Source", self._source),
            ("Status", self._standing),
        ]
        about = "; ".join(f"{label}: {words[:200]}" for label, words in facts if words)
        return as_svg(self._analysis, [about, *self._subject.film_doubts])

    def csv(self) -> bytes:
        table = data.csv_header() + data.csv_lines(self._source, self._analysis)
        if self._case.HasField("crossbite"):
            table += data.crossbite_lines(self._source, self._case.crossbite)
        if self._stored:
            table += data.subject_lines(self._source, self._subject)
        return table.encode("utf-8-sig")  # Excel needs the mark to read UTF-8

    def file(self, report_format: int) -> File:
        if report_format == REPORT_FORMAT_PNG:
            return File(media_type="image/png", content=self.png())
        if report_format == REPORT_FORMAT_SVG:
            return File(media_type="image/svg+xml", content=self.svg())
        if report_format == REPORT_FORMAT_CSV:
            return File(media_type="text/csv", content=self.csv())
        return File(media_type="application/pdf", content=self.pdf())
