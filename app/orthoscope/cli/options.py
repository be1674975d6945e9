"""A film command's options, as the message that a workflow takes."""

import os
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from orthoscope import embedded
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.findings import read_findings
from orthoscope.core.outlines import find_outline
from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.reasoning_pb2 import DiagnosisOptions

if TYPE_CHECKING:
    from orthoscope.reasoning.language_model import LanguageModel


def analysis_options(arguments: Namespace) -> AnalysisOptions:
    given = vars(arguments)
    names = DiagnosisOptions.DESCRIPTOR.fields_by_name
    values = dict(arguments.value or ())
    if len(values) < len(arguments.value or ()):
        raise InvalidArgumentError("--value gives one measurement twice.")
    try:
        diagnosis = DiagnosisOptions(**{name: given.get(name) for name in names})
    except ValueError as error:
        raise InvalidArgumentError("--segments or --examples is far too large.") from error
    diagnosis.classifier_only |= arguments.part == "extraction"
    return embedded.options(
        mm_per_px=arguments.mm_per_px,
        magnification=arguments.magnification,
        use_scale=arguments.use_scale,
        checked=arguments.checked,
        cervical_stage=arguments.cervical_stage,
        age=arguments.age,
        sex=arguments.sex,
        population=arguments.population,
        norms=arguments.norms,
        values=values,
        remove_outlines=[find_outline(code) or code for code in arguments.remove_outline or ()],
        findings=_findings(arguments),
        diagnosis=diagnosis,
    )


def _findings(arguments: Namespace) -> Findings:
    given = vars(arguments)

    def worded(name: str, grammar: Callable[[str], Any]) -> Any:
        try:
            return grammar(given[name]) if given.get(name) else None
        except ValueError as error:
            raise InvalidArgumentError(f"--{name.replace('_', '-')} {error}.") from None

    return read_findings(lambda name, _: given.get(name), worded)


def configured_model(url: str | None, name: str | None) -> "LanguageModel | None":
    """The options override the environment. Its settings are slow to import, and seldom needed."""
    if not (url or os.environ.get("ORTHOSCOPE_LLM_URL")):
        if name:
            raise InvalidArgumentError("--llm-model needs --llm-url, or ORTHOSCOPE_LLM_URL.")
        return None
    from orthoscope.cli.language_model import language_model
    from orthoscope.core.serving.settings import Settings, read_settings

    return language_model(read_settings(Settings, llm_url=url, llm_model=name))
