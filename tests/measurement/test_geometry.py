"""Every measurement against school geometry, written without the product's formulas.

The reference works on an upright, right-facing tracing in mm, with slopes, intercepts and the law
of cosines. The product gets the same tracing turned, mirrored, scaled and moved.
"""

import cmath
import math
import random

import pytest
from films import USUAL, measured, omitted, values
from hypothesis import assume, given
from hypothesis import strategies as st

from orthoscope.core.catalogue import without_coordinates
from orthoscope.embedded import analyze, options


def by_hand(t):
    def length(a, b):
        return math.dist(t[a], t[b])

    def corner(a, at, b):
        x, y, z = length(a, at), length(b, at), length(a, b)
        return math.degrees(math.acos((x * x + y * y - z * z) / (2 * x * y)))

    def fall(a, b):  # of a line that runs forward: degrees below the horizontal
        return math.degrees(math.atan((t[b][1] - t[a][1]) / (t[b][0] - t[a][0])))

    def lean(top, bottom):  # of an upright line: degrees by which its lower end is in front
        return math.degrees(math.atan((t[bottom][0] - t[top][0]) / (t[bottom][1] - t[top][1])))

    def sin(degrees):
        return math.sin(math.radians(degrees))

    def cos(degrees):
        return math.cos(math.radians(degrees))

    def before(p, top, bottom):
        tilt = lean(top, bottom)
        line_x = t[top][0] + (t[p][1] - t[top][1]) * sin(tilt) / cos(tilt)
        return (t[p][0] - line_x) * cos(tilt)

    def forward(p, q, slope):  # how far p is in front of q along a line of that fall
        return (t[p][0] - t[q][0]) * cos(slope) + (t[p][1] - t[q][1]) * sin(slope)

    def lower(p, q, slope):
        return (t[p][1] - t[q][1]) * cos(slope) - (t[p][0] - t[q][0]) * sin(slope)

    t = dict(t)
    for name, (a, b) in {"6": ("UMT", "LMT"), "5": ("UPM", "LPM"), "1": ("U1", "L1")}.items():
        t[name] = ((t[a][0] + t[b][0]) / 2, (t[a][1] + t[b][1]) / 2)
    fh, sn, pp = fall("Po", "Or"), fall("S", "N"), fall("PNS", "ANS")
    mp, gogn, op, fop = fall("Go", "Me"), fall("Go", "Gn"), fall("6", "1"), fall("6", "5")
    u1, l1 = lean("UIA", "U1"), -lean("L1", "LIA")  # each positive when the crown is forward
    share = -lower("N", "ANS", pp) / lower("Gn", "N", pp)  # of N-Gn, above the palate

    m = {
        "SNA": corner("S", "N", "A"),
        "SNB": corner("S", "N", "B"),
        "SNPog": corner("S", "N", "Pog"),
    }
    m["ANB"] = lean("N", "A") - lean("N", "B")
    m["Facial_angle"] = 90 + lean("N", "Pog") + fh
    m["AB_plane"] = lean("A", "B") - lean("N", "Pog")
    m["Pog_NB"] = before("Pog", "N", "B")
    m["ODI"] = 90 - mp - lean("A", "B") + pp - fh
    m["APDI"] = 90 + lean("A", "B") + pp  # the three parts add up to A-B against the palate
    m |= {
        "ANB_Eastman": m["ANB"] - (m["SNA"] - 81) / 2,
        "ANB_excess": m["ANB"] + 45.359 - 0.493 * m["SNA"] - 0.251 * (mp - sn),
        "Wits": forward("A", "B", fop),
        "Wits_bisected": forward("A", "B", op),
        "Convexity": math.copysign(180 - corner("N", "A", "Pog"), before("A", "N", "Pog")),
        "A_NPog": before("A", "N", "Pog"),
        "A_Nperp": forward("A", "N", fh),
        "Pog_Nperp": forward("Pog", "N", fh),
        "SN_GoGn": gogn - sn,
        "SN_MP": mp - sn,
        "FMA": mp - fh,
        "SN_PP": pp - sn,
        "FH_PP": pp - fh,
        "PP_MP": mp - pp,
        "SN_OP": op - sn,
        "FH_OP": op - fh,
        "Y_axis": fall("S", "Gn") - fh,
        "Facial_axis": 180 - (fall("Pt", "Gn") - fall("Ba", "N")),
        "Lower_face_angle": fall("Xi", "Pm") - fall("Xi", "ANS"),
        "Mandibular_arc": 180 - corner("DC", "Xi", "Pm"),
        "Lower_face_share": 100 * lower("Me", "ANS", pp) / lower("Me", "N", pp),
        "Height_index": 100 * share / (1 - share),
        "Jarabak_ratio": 100 * length("S", "Go") / length("N", "Me"),
        "NSBa": corner("N", "S", "Ba"),
        "Saddle": corner("N", "S", "Ar"),
        "Articular": corner("S", "Ar", "Go"),
        "Gonial": corner("Ar", "Go", "Me"),
        "Bjork_sum": 360 + mp - sn,
        "Gonial_upper": corner("Ar", "Go", "N"),
        "Gonial_lower": mp - fall("Go", "N"),
        "CF": m["ODI"] + m["APDI"],
        "Jaw_difference": length("Co", "Gn") - length("Co", "A"),
        "Overjet": forward("U1", "L1", op),
        "Overjet_percent": 100 * forward("U1", "L1", op) / math.dist(t["S"], t["N"]),
        "Overbite": lower("U1", "L1", op),
        "Interincisal": 180 - u1 - l1,
        "U1_NA_deg": u1 - lean("N", "A"),
        "U1_NA_mm": before("U1", "N", "A"),
        "U1_SN": 90 + u1 + sn,
        "U1_PP": 90 + u1 + pp,
        "U1_APog": before("U1", "A", "Pog"),
        "U1_Avert": forward("U1", "A", fh),
        "L1_NB_deg": l1 + lean("N", "B"),
        "L1_NB_mm": before("L1", "N", "B"),
        "L1_NB_excess": before("L1", "N", "B") - m["ANB"] / 2 + 0.35 * m["Pog_NB"] - 3.9,
        "L1_APog": before("L1", "A", "Pog"),
        "IMPA": 90 + l1 - mp,
        "L1_GoGn": 90 + l1 - gogn,
        "L1_OP": l1 - op,
        "FMIA": 90 - l1 + fh,
        "Ls_E": before("Ls", "Pn", "Pog'"),
        "Li_E": before("Li", "Pn", "Pog'"),
        "H_angle": lean("N'", "Pog'") - lean("Ls", "Pog'"),
        "H_NB_excess": lean("N", "B") - lean("Ls", "Pog'") - m["ANB"] + 1.3 * m["Pog_NB"] - 10.5,
        "Li_H": before("Li", "Ls", "Pog'"),
        "Sn_H": -before("Sn", "Ls", "Pog'"),
        "Z_angle": 90 + fh + min(lean("Ls", "Pog'"), lean("Li", "Pog'")),
        "Soft_facial_angle": 90 + fh + lean("N'", "Pog'"),
        "Soft_convexity": lean("G'", "Sn") - lean("Sn", "Pog'"),
        "Nasolabial": corner("Cm", "Sn", "Ls"),
        "Nose_prominence": forward("Pn", "Ls", fh),
        "Sulcus_depth": forward("Ls", "A'", fh),
        "Chin_thickness": forward("Pog'", "Pog", fh),
        "ISBI_FHI": length("S", "Go") / length("N", "Me"),
        "ISBI_FHA": gogn - sn,
        "ISBI_MW": math.copysign(length("U1", "L1"), forward("U1", "L1", fh)),
    }
    hp, tangent = sn + 7, fall("GoC", "Me")
    m |= {
        "Maxillary_depth": 90 + lean("N", "A") + fh,
        "L1_APog_deg": l1 + lean("A", "Pog"),
        "U6_PTV": forward("U6D", "Pt", fh),
        "Upper_airway": length("AwUF", "AwUB"),
        "Lower_airway": length("AwLF", "AwLB"),
        "ABO_SN_MP": tangent - sn,
        "ABO_FMA": tangent - fh,
        "ABO_L1_MP": 90 + l1 - tangent,
        "Ar_Ptm": forward("Ptm", "Ar", hp),
        "Ptm_N": forward("N", "Ptm", hp),
        "A_N_HP": forward("A", "N", hp),
        "B_N_HP": forward("B", "N", hp),
        "Pog_N_HP": forward("Pog", "N", hp),
        "N_ANS_HP": lower("ANS", "N", hp),
        "ANS_Gn_HP": lower("Gn", "ANS", hp),
        "N_PNS_HP": lower("PNS", "N", hp),
        "HP_GoGn": gogn - hp,
        "U1_height": lower("U1", "ANS", pp),
        "L1_height": lower("Go", "L1", mp),
        "U6_height": lower("UMT", "ANS", pp),
        "L6_height": lower("Go", "LMT", mp),
        "PNS_ANS_HP": forward("ANS", "PNS", hp),
        "B_Pog": forward("Pog", "B", mp),
        "Gonial_Gn": corner("Ar", "Go", "Gn"),
        "HP_OP": op - hp,
        "Sn_G_HP": forward("Sn", "G'", hp),
        "Chin_G_HP": forward("Pog'", "G'", hp),
        "Ls_SnPog": before("Ls", "Sn", "Pog'"),
        "Li_SnPog": before("Li", "Sn", "Pog'"),
        "Mentolabial_depth": -before("B'", "Li", "Pog'"),
        "Lip_gap": lower("Stmi", "Stms", hp),
        "Incisor_show": lower("U1", "Stms", hp),
    }
    spans = "Co_A Co_Gn ANS_Me N_ANS N_Me S_Go S_N S_Ar S_Ba Ba_N Ar_Go Co_Go Go_Me Go_Pog PNS_ANS"
    m |= {code: length(*code.split("_")) for code in spans.split()}
    m |= {f"ISBI_{code}": m[code] for code in ("ANB", "SNB", "SNA", "ODI", "APDI")}
    if not 5 <= pp - sn <= 11:
        del m["ANB_Eastman"]
    return m


def some_face(seed):
    """From a strong Class II to a strong Class III, so that every signed value changes sign."""
    rng = random.Random(seed)
    jaw = rng.uniform(-9, 12), rng.uniform(-4, 6)
    lower_jaw = {"B", "Pog", "Gn", "Me", "Pm", "L1", "LIA", "Li", "Pog'"}
    return {
        code: tuple(
            v / 10 + rng.uniform(-1.5, 1.5) + (code in lower_jaw) * d
            for v, d in zip(xy, jaw, strict=True)
        )
        for code, xy in USUAL.items()
        if code not in ("APOcc", "PPOcc")
    }


def posed(tracing, degrees, mirrored, px_per_mm=10):
    turn = cmath.rect(px_per_mm, math.radians(degrees))
    moved = {
        c: complex(-x if mirrored else x, y) * turn + 3000 + 500j for c, (x, y) in tracing.items()
    }
    return {code: (z.real, z.imag) for code, z in moved.items()}


@given(st.integers(0, 10**6), st.floats(0, 360), st.booleans(), st.floats(1, 30))
def test_every_measurement_in_every_pose(seed, degrees, mirrored, px_per_mm):
    face = some_face(seed)
    analysis = analyze(landmarks=posed(face, degrees, mirrored, px_per_mm), mm_per_px=1 / px_per_mm)
    assert values(analysis) == pytest.approx(by_hand(face), abs=0.006)
    assert set(omitted(analysis)) <= {"ANB_Eastman"}
    assert len(analysis.measurements) >= 60


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 37, 90, 180, 270])
def test_impa_is_never_its_supplement(degrees, mirrored):
    up = math.radians(180 - 104.2)
    tracing = {"Go": (0, 0), "Me": (66, 0), "LIA": (56, -16)}
    tracing["L1"] = (56 + 22 * math.cos(up), -16 - 22 * math.sin(up))
    assert values(analyze(landmarks=posed(tracing, degrees, mirrored)))["IMPA"] == 104.2


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_isbi_kits_own_example(mirrored):
    codes = ["S", "N", "Or", "Po", "A", "B", "Pog", "Me", "Gn", "Go", "L1", "U1", "PNS", "ANS"]
    xs = [835, 1473, 1289, 604, 1375, 1386, 1333, 1263, 1305, 694, 1460, 1450, 944, 1436]
    ys = [996, 1029, 1279, 1228, 1654, 2019, 2200, 2272, 2252, 1805, 1870, 1864, 1506, 1569]
    tracing = {c: (-x if mirrored else x, y) for c, x, y in zip(codes, xs, ys, strict=True)}
    results = measured(analyze(landmarks=tracing, mm_per_px=0.1))
    eight = [results[f"ISBI_{c}"] for c in ("ANB", "SNB", "SNA", "ODI", "APDI", "FHI", "FHA", "MW")]
    expected = [-3.889, 87.939, 84.050, 51.936, 99.023, 0.651, 33.228, -1.166]
    assert [m.value for m in eight] == pytest.approx(expected, abs=0.006)
    assert [m.category[:6] for m in eight] == [f"type {n}" for n in (3, 3, 2, 3, 3, 1, 2, 3)]
    assert not any(m.HasField("norm") for m in eight)


@pytest.mark.parametrize(("gap", "kind"), [(-5, 3), (0, 2), (19, 3), (20, 1), (45, 1), (46, 4)])
def test_the_isbi_classes_of_mw_include_their_ends(gap, kind):
    tracing = USUAL | {"U1": (USUAL["L1"][0] + gap, USUAL["L1"][1])}
    assert measured(analyze(landmarks=tracing, mm_per_px=0.1))["ISBI_MW"].category.startswith(
        f"type {kind}"
    )


def test_a_placed_occlusal_plane_replaces_the_constructed_one():
    level = USUAL | {"PPOcc": (1160, 1550), "APOcc": (1480, 1550)}
    result = values(analyze(landmarks=level, mm_per_px=0.1))
    assert result["Wits"] == pytest.approx((USUAL["A"][0] - USUAL["B"][0]) / 10)
    assert result["FH_OP"] == 0


def test_points_in_a_line_do_not_say_which_way_the_head_faces():
    analysis = analyze(landmarks={c: USUAL[c] for c in ("N", "A", "Pog", "Me")}, mm_per_px=0.1)
    assert "which way" in omitted(analysis)["Convexity"].reason
    assert set(values(analysis)) == {"N_Me"}


@given(
    st.dictionaries(
        st.sampled_from(list(USUAL)),
        st.tuples(*[st.sampled_from([0, 1, 7.5, -1e6])] * 2),
        min_size=1,
    )
)
def test_any_tracing_gives_numbers_or_reasons(tracing):
    assume(not without_coordinates(options(landmarks=tracing).landmarks, on_film=False))
    analysis = analyze(landmarks=tracing, mm_per_px=0.1)
    assert all(math.isfinite(m.value + m.z_score) for m in analysis.measurements)
    assert all(gap.reason for gap in analysis.omitted)
    assert len(analysis.measurements) + len(analysis.omitted) == len(
        by_hand(some_face(0)) | {"ANB_Eastman": 0}
    )
