"""Training and exporting the outline network, on the clinicians' points in place of outlines."""

import numpy as np
import pytest
import torch

from orthoscope.core.runner import OnnxRunner
from orthoscope.landmarks.tracer import TRACER, Tracer, read_tracer_card
from orthoscope.training.landmarks.dataset import CODES, read_cases, training_cases
from orthoscope.training.landmarks.loop import Plan
from orthoscope.training.landmarks.network import Network
from orthoscope.training.landmarks.record import Architecture
from orthoscope.training.landmarks.views import Films
from orthoscope.training.outlines import learning, recipe
from orthoscope.training.outlines.smoothing import Smoothing

CHIN = ["B", "Pog", "Gn", "Me", "Go"]


def test_only_a_plain_node_inside_an_outline_may_slide():
    parts = ["jaw"] * 6 + ["Hinge"]
    labels = learning.Labels([], parts, {"Go": 2, "Hinge": 6}, [3], np.empty(0), np.empty(0))
    assert labels.sliding.tolist() == [False, True, False, False, True, False, False]


def test_a_network_learns_and_its_export_finds_the_same_nodes_on_the_film(data, tmp_path):
    cases = training_cases(read_cases(data / "cephalograms"))[-12:]
    nodes = np.array([case.reference[[CODES.index(c) for c in [*CHIN, "Co"]]] for case in cases])
    nodes[0, 1] = np.nan
    ids, trust = [case.id for case in cases], np.ones(nodes.shape[:2])
    labels = learning.Labels(ids, ["mandible"] * 5 + ["Hinge"], {"Hinge": 5}, [], nodes, trust)
    lessons = learning.lessons_from(labels, cases, cases)
    shape = Architecture("mobilenetv4_conv_small_050", 24, 64)
    torch.manual_seed(0)
    network = learning.untaught(shape, lessons, Network(shape, 29).state_dict())
    network.mean += 0.15  # so that there is something to learn in a few steps
    plan = Plan("tiny", shape, steps=30, batch=4, rate=3e-3, style=0)
    views = Films(lessons.train, 64, False, "cpu").view(torch.arange(12), vary=False)

    def miss(network):
        found = network.eval()(views.image)[0][-1].detach()
        return float((found - views.tracings[:, 0]).norm(dim=2).nanmean())

    before = miss(network)
    network = learning.fit(plan, network, lessons, tmp_path, seed=0)
    assert miss(network) < 0.4 * before

    recipe.export(network, labels, lessons, tmp_path)
    tracer = Tracer(OnnxRunner(tmp_path, (TRACER,), 1), read_tracer_card(tmp_path))
    landmarks = dict(zip(CODES[:29], cases[1].reference, strict=False))
    traced = tracer.trace(cases[1].film(), landmarks, negative=False)
    rounds, spreads = network(torch.tensor(traced.view)[None, None].float())
    smoothing = Smoothing(np.array([film.tracings[0] for film in lessons.train]), labels.parts)
    assert traced.nodes == pytest.approx(smoothing(rounds[-1])[0].numpy(), abs=2e-3)
    assert traced.spreads == pytest.approx(spreads[0].numpy(), rel=0.05)
    assert np.hypot(*(traced.on_film - nodes[1]).T).mean() * cases[1].scoring_scale < 8
    assert tracer.trace(cases[1].film(), dict(list(landmarks.items())[:6]), False) is None
