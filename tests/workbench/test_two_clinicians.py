"""Two clinicians, each in a browser of their own, do random things to one case.

What they were shown is read off their screens, and each new revision is held against that.
ORTHOSCOPE_TEST_SEEDS="1 2 3" and ORTHOSCOPE_TEST_STEPS=300 make a longer run.
"""

import math
import os
import random
import re
from collections import Counter, defaultdict
from functools import partial

import pytest

from orthoscope.v1.findings_pb2 import Findings

SEEDS = [int(seed) for seed in os.environ.get("ORTHOSCOPE_TEST_SEEDS", "1").split()]
STEPS = int(os.environ.get("ORTHOSCOPE_TEST_STEPS", "45"))
BOXES = {"Reference": "The case's reference", "Upper crowding, mm": "Upper crowding"}
POINT = "Point Go"
NO_NEWS = 203  # the status of a poll that the test answers itself

# It notes when the page last had a request under way.
WATCH = """
    const plain = fetch;
    window.pending = 0;
    window.lastActive = 0;
    const note = (step) => { pending += step; lastActive = performance.now(); };
    window.fetch = (...given) => (note(1), plain(...given).finally(() => note(-1)));
    addEventListener("click", () => note(0), true);
"""
UNTIL_QUIET = """async () => {
    const isSending = () => document.querySelector(".bar[aria-busy=true]");
    while (pending || isSending() || performance.now() - lastActive < 100) {
        await new Promise((resolve) => setTimeout(resolve, 20));
    }
}"""


def stored(case):
    """The values that the clinicians edit, by the names that a conflict gives them."""
    go = next(point for point in case.films[0].analysis.landmarks if point.code == "Go")
    return {
        "Reference": case.reference,
        "Upper crowding, mm": f"{case.findings.upper_crowding_mm:g}",
        POINT: (go.x_px, go.y_px),
    }


def same(one, other):
    return one == other if isinstance(one, str) else math.dist(one, other) < 1


class Clinician:
    def __init__(self, name, tab, film, rng, values, counts):
        self.name, self.tab, self.page, self.film = name, tab, tab.page, film
        self.rng, self.values, self.counts = rng, values, counts
        self.may_replace = defaultdict(list)  # what they edited over, chose against, or typed
        self.to_save = {}  # their screen when they last asked to save, with their choices
        self.to_approve = {}  # their screen when they last pressed Approve
        self.may_end_approval = False
        self.is_listening, self.losses = False, 0
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.add_init_script(WATCH)
        self.page.route("**/latest", self._poll)
        self.page.route(re.compile(":(edit|approve)$"), self._send)
        self.reload()

    def _poll(self, route):
        """The seed decides when they hear of a newer revision, and no timer does."""
        route.continue_() if self.is_listening else route.fulfill(
            status=NO_NEWS, json={"revision": 1}
        )

    def _send(self, route):
        if not self.losses:
            return route.continue_()
        self.losses -= 1
        route.fetch()
        self.counts["lost answers"] += 1
        return route.abort()

    def screen(self):
        shown = {name: self.page.get_by_label(box).input_value() for name, box in BOXES.items()}
        x, y = self.tab.at("Go")
        box = self.page.get_by_alt_text("The film").bounding_box()
        scale = self.film.width_px / box["width"]
        return shown | {POINT: ((x - box["x"]) * scale - 0.5, (y - box["y"]) * scale - 0.5)}

    def rest(self):
        self.page.evaluate(UNTIL_QUIET)

    def hear(self):
        self.is_listening = True
        with self.page.expect_response(lambda r: r.url.endswith("/latest") and r.status != NO_NEWS):
            self.page.evaluate("dispatchEvent(new Event('focus'))")
        self.rest()
        self.is_listening = False

    def reload(self):
        self.page.reload()
        self.tab.open("Extraction")
        self.rest()

    def edit(self):
        name = self.rng.choice([*BOXES, POINT])
        self.may_replace[name].append(self.screen()[name])
        if name == POINT:
            right, down = (self.rng.choice([-1, 1]) * self.rng.uniform(7, 12) for _ in "xy")
            self.tab.drag("Go", right, down)
        else:
            self.page.get_by_label(BOXES[name]).fill(f"{next(self.values) / 50:g}")
        self.may_replace[name].append(self.screen()[name])

    def discard(self):
        if self.tab.button("Discard").is_visible():
            self.tab.button("Discard").click()

    def save(self):
        if self.tab.button("Save").is_enabled():
            self.to_save = self.screen()
            self.losses = self.rng.choice([0, 0, 0, 1, 3])
            self.tab.button("Save").click()
            self.answer_questions()

    def approve(self, meanwhile):
        self.tab.settled()
        if not self.tab.button("Approve").is_enabled():
            return
        self.to_save = self.to_approve = self.screen()
        self.to_approve["plan"] = self.page.locator(".panel .verdict").all_inner_texts()
        self.losses = self.rng.choice([0, 0, 0, 1, 3])
        self.tab.button("Approve").click()
        if self.tab.dialog.get_by_text("Approve this case?").is_visible():
            self.may_end_approval = "ends the approval" in self.tab.dialog.inner_text()
            meanwhile()
            if self.rng.random() < 0.5:
                self.hear()
            self.tab.answer("Approve")
        self.answer_questions()

    def answer_questions(self):
        self.rest()
        while self.tab.dialog.is_visible():
            if self.rng.random() < 0.1:
                self.tab.answer("Cancel")
            elif self.tab.dialog.get_by_text("End the approval?").is_visible():
                self.may_end_approval = True
                self.tab.answer("Save and end the approval")
            else:
                self.choose()
            self.rest()
        self.losses = 0

    def choose(self):
        for row in self.tab.dialog.locator("tbody tr").all():
            cells = row.get_by_role("cell").all_inner_texts()
            name, theirs, _ = (text.strip().splitlines()[0] for text in cells)
            if name == POINT:
                theirs = tuple(map(float, re.findall(r"[\d.]+", theirs)))
            whose = self.rng.choice(["theirs", "yours"])
            row.get_by_role("radio", name=whose).check()
            if whose == "yours":
                self.may_replace[name].append(theirs)
            else:
                self.to_save[name] = theirs
            self.counts["conflicts"] += 1
        self.tab.answer("Keep these")


def check(before, after, author):
    was, now = stored(before), stored(after)
    for name in was:
        if was[name] != now[name]:
            assert same(now[name], author.to_save[name]), f"{name} was not saved as it was shown"
            assert any(same(was[name], one) for one in author.may_replace[name]), (
                f"{name} was lost without a question"
            )
    if after.HasField("approval"):
        seen, plan = author.to_approve, after.films[0].analysis.extraction.primary.name
        assert all(same(now[name], seen[name]) for name in now), "approved unseen"
        assert seen["plan"] == ([plan] if plan else []), "approved unseen"
    elif before.HasField("approval") and before.approval.approver_name != author.name:
        assert author.may_end_approval, "an approval was lost without a question"
    author.may_end_approval = False


def play(new_tab, server, client, case, seed, steps, sabotage=None):
    rng, counts = random.Random(seed), Counter()
    values = iter(rng.sample(range(1, 700), 699))  # no two edits type the same
    case = client.update_case(case, findings=Findings(upper_crowding_mm=0, lower_crowding_mm=6))
    people = {}
    for name in ("Dr A", "Dr B"):
        tab = new_tab(f"cases/{case.id}", server.key(name, client.caller().tenant))
        if sabotage:
            sabotage(tab.page)
        people[name] = Clinician(name, tab, case.films[0].analysis.film, rng, values, counts)

    def check_new_revisions():
        nonlocal case
        while case.revision < client.get_latest_revision(case.id).revision:
            before, case = case, client.get_case(case.id, case.revision + 1)
            check(before, case, people[case.change.author_name])
            counts[case.change.action] += 1

    def interrupt(other):
        if rng.random() < 0.4:
            other.edit()
            other.save()
            check_new_revisions()

    try:
        for _ in range(steps):
            one, other = rng.sample(list(people.values()), 2)
            actions = [one.edit, one.save, one.hear, one.discard, one.reload]
            actions.append(partial(one.approve, partial(interrupt, other)))
            rng.choices(actions, [8, 5, 2, 1, 1, 4])[0]()
            check_new_revisions()
        for one in people.values():
            one.discard()
            one.hear()
            assert all(same(one.screen()[name], value) for name, value in stored(case).items())
    finally:
        for one in people.values():
            one.tab.allow_refusals(409)
            one.tab.allow_lost_requests()
    return counts


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_approved_unseen_or_lost_unasked(new_tab, server, client, case, seed):
    counts = play(new_tab, server, client, case, seed, STEPS)
    print(dict(counts))
    assert set(counts) == {"EditCase", "ApproveCase", "conflicts", "lost answers"}


def rewritten(*changes):
    """Serves the page with some of its code replaced."""

    def serve(old, new, route):
        response = route.fetch()
        assert old in response.text()
        route.fulfill(response=response, body=response.text().replace(old, new))

    def sabotage(page):
        for name, old, new in changes:
            page.route(f"**/{name}", partial(serve, old, new))

    return sabotage


FAULTS = {
    "lost without a question": rewritten(("work.js", "!same(field.replaces, over)", "false")),
    "approved unseen": rewritten(
        ("approving.js", "work.saved.revision === seen.case.revision", "true"),
        ("work.js", "revision, seen_digest }", "revision }"),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_page_that_breaks_a_rule_is_caught(new_tab, server, client, case, fault):
    with pytest.raises(AssertionError, match=fault):
        play(new_tab, server, client, case, 1, 200, FAULTS[fault])
