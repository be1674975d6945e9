"""The page works out ages itself, for changes that are not saved yet."""

import itertools
import json

from google.protobuf.json_format import ParseDict

from orthoscope.records.images import own_age
from orthoscope.v1.cases_pb2 import Image
from orthoscope.v1.identity_pb2 import PatientRecord


def test_the_page_and_the_server_give_an_image_one_age(new_tab):
    days, births, pairs = ("", "2019-04-01", "2025-09-30"), ("", "2010-03-14", "2019-01-01"), []
    overruled = (None, ["name"], ["ID", "name"], ["birth date"])
    for date, its_date, born, its_birth, its_age, age, differing in itertools.product(
        days, days, births, births, (None, 9, 13), (None, 20), overruled
    ):
        header = {"date": its_date, "age_years": its_age, "identity": {"birth_date": its_birth}}
        overruling = differing and {"differences": differing}
        image = {"date": date, "age_years": age, "header": header, "overruling": overruling}
        pairs.append([image, {"identity": {"birth_date": born}}])
    script = """async (pairs) => {
        const { ownAge } = await import("./ages.js");
        return JSON.parse(pairs).map((pair) => ownAge(...pair)?.years ?? null);
    }"""
    stored = [own_age(ParseDict(i, Image()), ParseDict(r, PatientRecord())).years for i, r in pairs]
    assert new_tab().page.evaluate(script, json.dumps(pairs)) == stored
