"""The blocking client and the async one."""

import asyncio
import functools
import os
import ssl
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import aclosing, closing
from typing import Any, Concatenate, ParamSpec, Self

import httpx

from orthoscope.client.attempts import Attempts, Call, R
from orthoscope.client.calls import (
    analyses,
    browsers,
    cases,
    edits,
    images,
    machines,
    overrides,
    pacs,
    patients,
    teaching,
)
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.reasoning_pb2 import DiagnosisEvent, DiagnosisOptions

P = ParamSpec("P")


class _Base:
    _Http: Any

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = 60,
        retries: int = 4,
        verify: ssl.SSLContext | bool = True,
    ) -> None:
        """`url` and `key` default to ORTHOSCOPE_URL and ORTHOSCOPE_KEY.

        `timeout` is the seconds for a whole call, with its retries.
        """
        self._timeout, self._retries = timeout, retries
        key = (key or os.environ.get("ORTHOSCOPE_KEY", "")).strip()
        self._http = self._Http(
            base_url=url or os.environ.get("ORTHOSCOPE_URL") or "http://127.0.0.1:8080",
            headers={"authorization": f"Bearer {key}"} if key else {},
            verify=verify,
        )


def _blocking(build: Callable[P, Call[R]]) -> Callable[Concatenate["Client", P], R]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.send(build(*args, **kwargs))

    return functools.update_wrapper(method, build)


def _awaited(
    build: Callable[P, Call[R]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, R]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await self.send(
            await asyncio.to_thread(build, *args, **kwargs)
        )  # it may read a file

    return functools.update_wrapper(method, build)


class Client(_Base):
    """It may be shared between threads."""

    _Http = httpx.Client

    def send(self, call: Call[R]) -> R:
        attempts = Attempts(call, self._timeout, self._retries)
        while True:
            try:
                outcome = self._http.send(attempts.request(self._http))
            except httpx.TransportError as error:
                outcome = error
            if not isinstance(result := attempts.settle(outcome), float):
                return result
            time.sleep(result)

    def stream_diagnosis(
        self, analysis: Analysis, options: DiagnosisOptions | None = None
    ) -> Iterator[DiagnosisEvent]:
        """Yields each step of a language model's reasoning as it comes, and last the diagnosis."""
        attempts = Attempts(analyses.stream_diagnosis(analysis, options), self._timeout, 0)
        request = attempts.request(self._http)
        with attempts.streaming(), closing(self._http.send(request, stream=True)) as response:
            if not response.is_success:
                response.read()
                raise attempts.refusal(response)
            yield from map(attempts.event, response.iter_lines())

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    analyze = _blocking(analyses.analyze)
    report = _blocking(analyses.report)
    detect = _blocking(analyses.detect)
    measure = _blocking(analyses.measure)
    diagnose = _blocking(analyses.diagnose)
    plan_extraction = _blocking(analyses.plan_extraction)
    assess_photo = _blocking(analyses.assess_photo)
    combine_photos = _blocking(analyses.combine_photos)
    catalogue = _blocking(analyses.catalogue)
    caller = _blocking(analyses.caller)
    create_patient = _blocking(patients.create_patient)
    get_patient = _blocking(patients.get_patient)
    list_patients = _blocking(patients.list_patients)
    get_timeline = _blocking(patients.get_timeline)
    update_patient = _blocking(patients.update_patient)
    merge_patients = _blocking(patients.merge_patients)
    delete_patient = _blocking(patients.delete_patient)
    create_case = _blocking(cases.create_case)
    get_case = _blocking(cases.get_case)
    list_cases = _blocking(cases.list_cases)
    update_case = _blocking(cases.update_case)
    delete_case = _blocking(cases.delete_case)
    add_film = _blocking(cases.add_film)
    add_photo = _blocking(cases.add_photo)
    import_image = _blocking(images.import_image)
    update_image = _blocking(images.update_image)
    move_image = _blocking(images.move_image)
    override = _blocking(overrides.override)
    correct_film = _blocking(cases.correct_film)
    analyze_case = _blocking(cases.analyze_case)
    approve_case = _blocking(cases.approve_case)
    view_case = _blocking(edits.view_case)
    get_latest_revision = _blocking(edits.get_latest_revision)
    edit_case = _blocking(edits.edit_case)
    preview_edits = _blocking(edits.preview_edits)
    measure_edits = _blocking(edits.measure_edits)
    list_revisions = _blocking(cases.list_revisions)
    get_image = _blocking(cases.get_image)
    delete_image = _blocking(cases.delete_image)
    get_report = _blocking(cases.get_report)
    store_instance = _blocking(pacs.store_instance)
    fetch_study = _blocking(pacs.fetch_study)
    list_arrivals = _blocking(pacs.list_arrivals)
    get_fhir_bundle = _blocking(pacs.get_fhir_bundle)
    list_deliveries = _blocking(pacs.list_deliveries)
    retry_deliveries = _blocking(pacs.retry_deliveries)
    superimpose = _blocking(analyses.superimpose)
    get_preview = _blocking(cases.get_preview)
    get_dicom = _blocking(cases.get_dicom)
    confirm_scale = _blocking(machines.confirm_scale)
    list_confirmed_scales = _blocking(machines.list_confirmed_scales)
    delete_confirmed_scale = _blocking(machines.delete_confirmed_scale)
    create_exercise = _blocking(teaching.create_exercise)
    list_exercises = _blocking(teaching.list_exercises)
    get_attempt = _blocking(teaching.get_attempt)
    get_exercise_image = _blocking(teaching.get_exercise_image)
    submit_tracing = _blocking(teaching.submit_tracing)
    delete_exercise = _blocking(teaching.delete_exercise)
    get_course_results = _blocking(teaching.get_course_results)
    export_course_results = _blocking(teaching.export_course_results)
    delete_attempt = _blocking(teaching.delete_attempt)
    list_patient_exercises = _blocking(teaching.list_patient_exercises)
    sign_in = _blocking(browsers.sign_in)
    sign_out = _blocking(browsers.sign_out)
    upload_image = _blocking(browsers.upload_image)
    delete_upload = _blocking(browsers.delete_upload)
    list_audit_events = _blocking(cases.list_audit_events)


class AsyncClient(_Base):
    _Http = httpx.AsyncClient

    async def send(self, call: Call[R]) -> R:
        attempts = Attempts(call, self._timeout, self._retries)
        while True:
            try:
                outcome = await self._http.send(attempts.request(self._http))
            except httpx.TransportError as error:
                outcome = error
            if not isinstance(result := attempts.settle(outcome), float):
                return result
            await asyncio.sleep(result)

    async def stream_diagnosis(
        self, analysis: Analysis, options: DiagnosisOptions | None = None
    ) -> AsyncIterator[DiagnosisEvent]:
        """Yields each step of a language model's reasoning as it comes, and last the diagnosis."""
        attempts = Attempts(analyses.stream_diagnosis(analysis, options), self._timeout, 0)
        request = attempts.request(self._http)
        with attempts.streaming():
            async with aclosing(await self._http.send(request, stream=True)) as response:
                if not response.is_success:
                    await response.aread()
                    raise attempts.refusal(response)
                async for line in response.aiter_lines():
                    yield attempts.event(line)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    analyze = _awaited(analyses.analyze)
    report = _awaited(analyses.report)
    detect = _awaited(analyses.detect)
    measure = _awaited(analyses.measure)
    diagnose = _awaited(analyses.diagnose)
    plan_extraction = _awaited(analyses.plan_extraction)
    assess_photo = _awaited(analyses.assess_photo)
    combine_photos = _awaited(analyses.combine_photos)
    catalogue = _awaited(analyses.catalogue)
    caller = _awaited(analyses.caller)
    create_patient = _awaited(patients.create_patient)
    get_patient = _awaited(patients.get_patient)
    list_patients = _awaited(patients.list_patients)
    get_timeline = _awaited(patients.get_timeline)
    update_patient = _awaited(patients.update_patient)
    merge_patients = _awaited(patients.merge_patients)
    delete_patient = _awaited(patients.delete_patient)
    create_case = _awaited(cases.create_case)
    get_case = _awaited(cases.get_case)
    list_cases = _awaited(cases.list_cases)
    update_case = _awaited(cases.update_case)
    delete_case = _awaited(cases.delete_case)
    add_film = _awaited(cases.add_film)
    add_photo = _awaited(cases.add_photo)
    import_image = _awaited(images.import_image)
    update_image = _awaited(images.update_image)
    move_image = _awaited(images.move_image)
    override = _awaited(overrides.override)
    correct_film = _awaited(cases.correct_film)
    analyze_case = _awaited(cases.analyze_case)
    approve_case = _awaited(cases.approve_case)
    view_case = _awaited(edits.view_case)
    get_latest_revision = _awaited(edits.get_latest_revision)
    edit_case = _awaited(edits.edit_case)
    preview_edits = _awaited(edits.preview_edits)
    measure_edits = _awaited(edits.measure_edits)
    list_revisions = _awaited(cases.list_revisions)
    get_image = _awaited(cases.get_image)
    delete_image = _awaited(cases.delete_image)
    get_report = _awaited(cases.get_report)
    store_instance = _awaited(pacs.store_instance)
    fetch_study = _awaited(pacs.fetch_study)
    list_arrivals = _awaited(pacs.list_arrivals)
    get_fhir_bundle = _awaited(pacs.get_fhir_bundle)
    list_deliveries = _awaited(pacs.list_deliveries)
    retry_deliveries = _awaited(pacs.retry_deliveries)
    superimpose = _awaited(analyses.superimpose)
    get_preview = _awaited(cases.get_preview)
    get_dicom = _awaited(cases.get_dicom)
    confirm_scale = _awaited(machines.confirm_scale)
    list_confirmed_scales = _awaited(machines.list_confirmed_scales)
    delete_confirmed_scale = _awaited(machines.delete_confirmed_scale)
    create_exercise = _awaited(teaching.create_exercise)
    list_exercises = _awaited(teaching.list_exercises)
    get_attempt = _awaited(teaching.get_attempt)
    get_exercise_image = _awaited(teaching.get_exercise_image)
    submit_tracing = _awaited(teaching.submit_tracing)
    delete_exercise = _awaited(teaching.delete_exercise)
    get_course_results = _awaited(teaching.get_course_results)
    export_course_results = _awaited(teaching.export_course_results)
    delete_attempt = _awaited(teaching.delete_attempt)
    list_patient_exercises = _awaited(teaching.list_patient_exercises)
    sign_in = _awaited(browsers.sign_in)
    sign_out = _awaited(browsers.sign_out)
    upload_image = _awaited(browsers.upload_image)
    delete_upload = _awaited(browsers.delete_upload)
    list_audit_events = _awaited(cases.list_audit_events)
