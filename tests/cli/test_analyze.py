import csv
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from films import USUAL, dicom, encoded
from google.protobuf.json_format import ParseDict
from PIL import Image
from pypdf import PdfReader

from orthoscope.cli.analyze import EXAMPLE
from orthoscope.embedded import analyze
from orthoscope.v1.analysis_pb2 import Analysis

SCALE = ("--mm-per-px", "0.15")


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_json_is_the_message_that_python_gets(cli_json):
    status, [line] = cli_json(
        "analyze", EXAMPLE, "--mm-per-px", "0,15", "--age", "12", "--sex", "F"
    )
    assert (status, line.pop("source")) == (0, str(EXAMPLE))
    assert ParseDict(line, Analysis()) == analyze(EXAMPLE, mm_per_px=0.15, age=12, sex="f")
    assert len(line["landmarks"]) == 55
    assert all({"code", "x_px", "y_px", "radius95_px"} <= set(p) for p in line["landmarks"][:35])
    assert {"SNA", "SNB", "ANB", "IMPA", "Wits"} <= {m["code"] for m in line["measurements"]}
    assert all({"value", "unit", "interval95"} <= set(m) for m in line["measurements"])
    assert line["calibration"]["mm_per_px"] == 0.15
    assert "not a certified medical device" in line["disclaimer"]


def test_a_batch_goes_on_past_bad_files_and_keeps_its_order(cli_json, tmp_path, example):
    good = EXAMPLE.read_bytes()
    files = {
        "1.png": good,  # content counts, not the name
        "2.jpg": b"",
        "3.jpg": good[:9000],
        "4.jpg": b"",
        "5.bmp": encoded(0 * example),
        "10": dicom(example),
    }
    for name, content in (files | {"notes.txt": b"hello", ".hidden.jpg": b""}).items():
        (tmp_path / name).write_bytes(content)
    with open(tmp_path / "4.jpg", "wb") as file:
        file.truncate(200_000_001)
    (tmp_path / "empty").mkdir()
    status, lines = cli_json(
        "analyze", tmp_path, tmp_path / "gone.jpg", tmp_path / "empty", EXAMPLE
    )
    assert status == 1
    assert [line["source"] for line in lines] == [
        *(str(tmp_path / name) for name in (*files, "gone.jpg", "empty")),
        str(EXAMPLE),
    ]
    assert [line.get("error", {}).get("code") for line in lines] == [
        *(None, "UNREADABLE_IMAGE", "UNREADABLE_IMAGE", "TOO_LARGE", "NOT_A_CEPHALOGRAM", None),
        *("FILE_ACCESS", "FILE_ACCESS", None),
    ]


@pytest.mark.parametrize(
    "options", [["--age", "300"], ["--norms", "x"], ["--analysis", "x"], ["--models", "gone"]]
)
def test_a_wrong_option_stops_the_command_once(cli, options):
    status, out, errors = cli("analyze", EXAMPLE, EXAMPLE, *options)
    assert (status, out, len(errors.splitlines())) == (2, "", 1)


def test_the_table(cli):
    status, out, _ = cli("analyze", EXAMPLE, "--analysis", "Tweed", "--analysis", "wits")
    impa = {m.code: m for m in analyze(EXAMPLE).measurements}["IMPA"]
    assert status == 0
    assert f"{impa.value:.1f}°" in next(line for line in out.splitlines() if "IMPA" in line)
    assert "Not measured: Wits, Wits_bisected. There is no usable scale." in out
    assert "SNA" not in out
    assert "not a certified medical device" in out


def test_csv_matches_json_and_a_name_stays_text(cli, cli_json, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "=SUM(1,2).jpg")
    rows = list(
        csv.DictReader(
            io.StringIO(cli("analyze", "=SUM(1,2).jpg", "gone", *SCALE, "--format", "csv")[1])
        )
    )
    _, [line] = cli_json("analyze", "=SUM(1,2).jpg", *SCALE)
    assert {row["source"] for row in rows} == {"'=SUM(1,2).jpg", "gone"}
    in_csv = {r["code"]: float(r["value"]) for r in rows if r["kind"] == "measurement"}
    assert in_csv == pytest.approx({m["code"]: m["value"] for m in line["measurements"]}, abs=0.011)
    assert (rows[-1]["kind"], rows[-1]["code"]) == ("error", "FILE_ACCESS")


def test_demo_writes_a_report_with_every_value(cli_json, tmp_path):
    status, [line] = cli_json("demo", "--out", tmp_path)
    text = pdf_text(tmp_path / "example.pdf")
    assert status == 0
    for m in line["measurements"]:
        assert m["name"] in text
        assert f"{m['value']:z.{3 if m['unit'] == '1' else 1}f}" in text
    assert all(source["citation"] in text for source in line["norm_sets"])
    assert text.count("not a certified medical device") == len(
        PdfReader(tmp_path / "example.pdf").pages
    )
    assert json.loads((tmp_path / "example.json").read_text()) == line


def test_the_picture_is_upright_whatever_the_file(cli, tmp_path, example):
    (tmp_path / "a.png").write_bytes(encoded(example))
    (tmp_path / "b.png").write_bytes(encoded(255 - example.T))
    cli("analyze", tmp_path, "--out", tmp_path)
    a, b = (np.asarray(Image.open(tmp_path / f"{name}.tracing.png").convert("L")) for name in "ab")
    assert np.abs(a.astype(int) - b).mean() < 3
    assert a.std() > 30


def test_reports_never_overwrite_and_are_never_read_as_films(cli_json, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        shutil.copy(EXAMPLE, tmp_path / folder / "film.jpg")
    (tmp_path / "film.csv").write_text("mine")
    for _ in range(2):
        assert len(cli_json("analyze", tmp_path, "--out", tmp_path)[1]) == 2
    assert len(list(tmp_path.glob("*.pdf"))) == 4
    assert (tmp_path / "film.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("character_set", "name"),
    [
        ("ISO_IR 192", "Łódź^Тест <b>&"),
        ("GBK", "测试^患者"),
        (["", "ISO 2022 IR 87"], "Test^Name=試験^てすと"),
        (["", "ISO 2022 IR 149"], "Test^Name=시험^환자"),
    ],
    ids=["utf-8", "gbk", "iso-2022-jp", "iso-2022-kr"],
)
def test_a_patients_name_is_unchanged_in_the_pdf_and_nowhere_else(
    cli, program, tmp_path, example, character_set, name
):
    (tmp_path / "film").write_bytes(
        dicom(example, SpecificCharacterSet=character_set, PatientName=name, PatientID="id-77")
    )
    _, out, errors = cli("analyze", tmp_path / "film", "--out", tmp_path)
    printed = subprocess.check_output([program("pdftotext"), tmp_path / "film.pdf", "-"], text=True)
    assert name.replace("^", "").replace(" ", "") in "".join(printed.split())
    assert "id-77" in printed
    assert "id-77" not in out + errors + (tmp_path / "film.json").read_text()


def test_landmarks_alone(cli_json, tmp_path):
    rows = [f"{code.lower()};{x:.1f};{y:.1f}".replace(".", ",") for code, (x, y) in USUAL.items()]
    (tmp_path / "t.csv").write_text("\n".join(["My tracing", "Point;X;Y", *rows]))
    status, [line] = cli_json(
        "analyze", "--landmarks", tmp_path / "t.csv", "--mm-per-px", "0.1", "--out", tmp_path
    )
    assert (status, line["omitted"]) == (0, [])
    assert "model" not in line
    assert f"{len(USUAL)} placed by a person" in pdf_text(tmp_path / "t-2.pdf")


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_our_own_output_reads_back(cli_json, tmp_path, suffix):
    _, [first] = cli_json("analyze", EXAMPLE, *SCALE, "--out", tmp_path)
    assert cli_json("analyze", EXAMPLE, *SCALE, "--landmarks", tmp_path / f"example{suffix}") == (
        0,
        [first],
    )


def test_every_code_in_a_result_can_be_looked_up(cli, cli_json):
    _, [line] = cli_json("analyze", EXAMPLE)
    for part, kind in [("landmarks",) * 2, ("measurements",) * 2, ("omitted", "measurements")]:
        codes = [item["code"] for item in line[part]]
        _, [catalogue] = cli_json("define", *codes)
        assert set(codes) <= {entry["code"] for entry in catalogue[kind] if entry["definition"]}
    assert "Jacobson 1975" in cli("define", "JACOBSON")[1]
    assert cli("define", "nonsense")[0] == 2


def test_an_analysis_loads_nothing_that_it_does_not_need():
    call = f"main(['analyze', {str(EXAMPLE)!r}])"
    script = f"from orthoscope.cli import main; import sys; {call}; print(*sys.modules)"
    loaded = set(
        subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split()
    )
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "pydicom", "reportlab", "grpc", "asyncio"}
