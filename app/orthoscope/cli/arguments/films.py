"""The commands that read films."""

import argparse
import re
from pathlib import Path

from orthoscope.cli.arguments.shared import (
    add_checked,
    add_definitions,
    add_format,
    add_machines,
    add_models,
    add_scale,
    add_scale_choice,
    millimetres,
    number,
    whole_number,
    years,
)


def value(text: str) -> tuple[str, float]:
    code, equals, figure = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("must be a code and a number, such as SNB=74")
    return code.strip(), number(figure)


def cervical_stage(text: str) -> int:
    if not (match := re.fullmatch(r"(?:CS|CVM)?[ -]?([1-6])", text.strip().upper())):
        raise argparse.ArgumentTypeError("must be from 1 to 6, such as 3 or CS3")
    return int(match[1])


def analyze(command: argparse.ArgumentParser) -> None:
    add_film_options(command, "")
    command.add_argument(
        "--analysis",
        action="append",
        metavar="CODE",
        help="report only this analysis; may be repeated",
    )
    command.add_argument(
        "--cervical-stage",
        type=cervical_stage,
        metavar="1-6",
        help="the stage (CS1 to CS6) that you read on the film",
    )


def add_film_options(command: argparse.ArgumentParser, part: str) -> None:
    """`part` is the field of an analysis that the command shows; empty for the whole."""
    command.set_defaults(run="analyze:analyze", part=part, analysis=None, cervical_stage=None)
    add = command.add_argument
    add("paths", nargs="*", metavar="PATH", help="films, or folders to search for them")
    add_scale(command)
    add_machines(command)
    add_checked(command)
    add(
        "--age",
        type=years,
        metavar="YEARS",
        help="such as 12.5 or 12y6m; chooses the norms; overrides DICOM",
    )
    add("--sex", metavar="f|m", help="chooses the norms; overrides DICOM")
    add("--population", metavar="NAME", help="prefer this population's norms")
    add("--norms", metavar="SET", help="prefer this norm set, such as eastman")
    add(
        "--landmarks",
        metavar="FILE",
        help="points in CSV or JSON, overriding detected ones or measured alone",
    )
    add("--outlines", metavar="FILE", help="outlines in JSON, in place of the traced ones")
    add(
        "--remove-outline",
        action="append",
        metavar="CODE",
        help="leave this outline out, such as upper_molar; may be repeated",
    )
    add(
        "--value",
        type=value,
        action="append",
        metavar="CODE=X",
        help="a measurement made elsewhere, such as SNB=74; may be repeated",
    )
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="also write a PDF, the tracing as PNG and SVG, JSON and CSV for each film",
    )
    add_format(command, "table", "json", "csv")
    add_definitions(command)
    add_models(command)
    if part != "extraction":
        _add_diagnosis(command.add_argument_group("diagnosis"))
    if part != "diagnosis":
        _add_findings(command.add_argument_group("findings, for the extraction plan"))


def add_language_model(command: argparse._ActionsContainer, several: bool = False) -> None:
    add = command.add_argument
    default = "default: the server's first"
    add("--llm-url", metavar="URL", help="an OpenAI-compatible server (also ORTHOSCOPE_LLM_URL)")
    add(
        "--llm-model",
        action="append" if several else "store",
        metavar="NAME",
        help=f"{default}; may be repeated" if several else default,
    )


def _add_diagnosis(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add(
        "--cohort",
        metavar="film|paper|clinic",
        help="whom to compare with; default: clinic or film",
    )
    add_language_model(group)
    add("--classifier-only", action="store_true", help="leave the language model unasked")
    add(
        "--segments",
        type=whole_number,
        metavar="N",
        help="for the adverbs: 4, 6 ... 14; default: 8",
    )
    add("--numeric", action="store_true", help="give the language model numbers, not adverbs")
    add(
        "--examples",
        type=whole_number,
        metavar="N",
        help="in the prompt: 0, 3 ... 30; default: all",
    )


def _add_findings(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    for name, about in (
        ("upper-crowding", "space lacking in the upper arch; negative for spacing"),
        ("lower-crowding", "the same in the lower arch"),
        ("curve-of-spee", "its depth"),
        ("upper-midline", "its shift to the patient's right; negative to the left"),
        ("lower-midline", "the same for the lower arch"),
    ):
        add(
            f"--{name}",
            dest=f"{name.replace('-', '_')}_mm",
            type=millimetres,
            metavar="MM",
            help=about,
        )
    add("--molars", metavar="CLASS", help="I, half-II, II, half-III or III; or right/left, as I/II")
    add("--right-molars", metavar="CLASS")
    add("--left-molars", metavar="CLASS")
    add("--posterior-crossbite", metavar="none|one-side|both-sides")
    add("--lips-apart", nargs="?", const="yes", metavar="yes|no", help="at rest")
    add("--dentition", metavar="permanent|mixed|primary")
    add("--missing-teeth", metavar="FDI", help="such as 12,22")


def superimpose(command: argparse.ArgumentParser) -> None:
    command.set_defaults(run="superimpose:superimpose")
    add = command.add_argument
    add("before", help="the earlier film")
    add("after", help="the later film of the same patient")
    add(
        "--on",
        choices=("sn", "maxilla", "mandible"),
        default="sn",
        type=str.lower,
        help="default: sn",
    )
    add(
        "--mm-per-px",
        type=number,
        action="append",
        metavar="X",
        help="once for both films, or once for each",
    )
    add_scale_choice(command)
    add_machines(command)
    add_checked(command)
    add("--before-landmarks", metavar="FILE", help="points that override the detected ones")
    add("--after-landmarks", metavar="FILE")
    add("--before-date", metavar="YYYY-MM-DD", help="when it was taken; default: from its header")
    add("--after-date", metavar="YYYY-MM-DD")
    add(
        "--same-patient",
        action="store_true",
        help="compare them though their headers name different patients",
    )
    add("--out", type=Path, metavar="PNG", help="also draw the overlay, into a new file")
    add_format(command, "table", "json", "csv")
    add_definitions(command)
    add_models(command)


def demo(command: argparse.ArgumentParser) -> None:
    command.set_defaults(run="analyze:demo")
    command.add_argument(
        "--out",
        type=Path,
        default=Path("orthoscope-demo"),
        metavar="DIR",
        help="default: %(default)s",
    )
    add_format(command, "table", "json", "csv")


def define(command: argparse.ArgumentParser) -> None:
    command.set_defaults(run="define:define")
    command.add_argument("codes", nargs="*", metavar="CODE", help="default: all")
    add_format(command, "table", "json")
    add_definitions(command)


COMMANDS = (
    ("analyze", analyze, "trace and measure lateral cephalograms"),
    ("superimpose", superimpose, "lay two films of one patient over each other"),
    ("demo", demo, "analyse the bundled example and write its report"),
    ("define", define, "look up a landmark, outline, measurement, analysis or norm set"),
)
