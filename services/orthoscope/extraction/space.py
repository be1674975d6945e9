"""The space that each arch needs, and can find without extraction.

docs/clinicians/extraction.md gives each rule's source.
Neither arch's sum ever falls as crowding grows.
"""

from dataclasses import dataclass

from orthoscope.extraction.features import Features
from orthoscope.v1.extraction_pb2 import SpaceItem

MM_PER_DEGREE = 0.8  # of arch length, as the lower incisors tip
MM_PER_MM = 2  # of arch length, as incisors move back or forward
USUAL_IMPA = (87, 99)
STEEP_FMA, FLAT_FMA = 30, 20
MAX_UPRIGHTING_MM, SOME_UPRIGHTING_MM = 8, 2
MAX_ADVANCE_MM, MAX_LEVELLING_MM, MAX_GROWTH_MM = 4, 2, 10
OVERJET_MM = (1, 4)  # from tip to tip; one outside it is corrected to its nearer end
CLASS_I_OVERJET_MM = 5  # this much goes as the teeth align, if the molars are right
FULL_LIPS_MM, FLAT_LIPS_MM = 1, -6  # the mean of both lips to the E-line
ALLOWANCE_MM = 7  # the middle of the band in which either course is possible
NEVER_MM, ALWAYS_MM = 4, 10  # that band's ends
UNNOTICED_MM = 2  # a shift of a midline or between the sides that is left alone
_SIDES = ("right_molars", "left_molars")


@dataclass(frozen=True)
class Item:
    name: str
    mm: float
    reason: str

    def message(self) -> SpaceItem:
        return SpaceItem(name=self.name, mm=round(self.mm, 1) + 0.0, reason=self.reason)


class Space:
    """All that does not depend on the crowding, worked out once."""

    def __init__(self, features: Features, growing: bool) -> None:
        self._growing = growing
        self._lips = _lips(features)
        self._levelling = _levelling(features)
        self._lower_incisors = _lower_incisors(features, self._lips)
        self._upper_incisors = _upper_incisors(features, self._lower_incisors.mm)
        self.allowance = _allowance(features, self._lips)
        self.allowance_mm = sum(item.mm for item in self.allowance)
        self.molars = _molars(features)
        recorded = not features.keys().isdisjoint(_SIDES)
        self._offset = sum(self.molars) if recorded else 0
        self.skews = _skews(features, self._offset)

    def _sagittal(self, upper: float, lower: float) -> tuple[float, float, float]:
        """The molars' items for each arch, and growth's.

        Molars that are off show as overjet, or as more crowding in one arch than in the other.
        Only what those leave unexplained is counted again.
        """
        incisors = self._upper_incisors.mm
        class_ii = max(0, self._offset - max(0, upper - lower) - incisors)
        class_iii = max(0, -self._offset - max(0, lower - upper) - max(0, self._lower_incisors.mm))
        own = max(0, incisors - max(0, self._lower_incisors.mm)) + class_ii
        return class_ii, class_iii, -min(MAX_GROWTH_MM, own) if self._growing else 0

    def needs(self, upper: float, lower: float) -> tuple[float, float]:
        class_ii, class_iii, growth = self._sagittal(upper, lower)
        return (
            upper + self._upper_incisors.mm + class_ii + growth,
            lower + self._levelling.mm + self._lower_incisors.mm + class_iii,
        )

    def items(self, upper: float, lower: float) -> tuple[list[Item], list[Item]]:
        class_ii, class_iii, growth = self._sagittal(upper, lower)
        rest = (
            f"The molars are {abs(self._offset):g} mm off in all; this much is not counted above."
        )
        arches = (
            [
                self._upper_incisors,
                Item("Molar relation", class_ii, rest),
                Item("Growth", growth, "Class II can be corrected by growth, without space."),
            ],
            [self._levelling, self._lower_incisors, Item("Molar relation", class_iii, rest)],
        )
        first, second = (
            [Item("Crowding", crowding, "As found."), *(i for i in arch if abs(i.mm) >= 0.05)]
            for crowding, arch in zip((upper, lower), arches, strict=True)
        )
        return first, second


def _lips(features: Features) -> float | None:
    known = [features[code] for code in ("Ls_E", "Li_E") if code in features]
    return sum(known) / len(known) if known else None


def _levelling(features: Features) -> Item:
    depth = features.get("curve_of_spee_mm", 0)
    mm = min(MAX_LEVELLING_MM, max(0, (depth - 1) / 2))
    return Item("Curve of Spee", mm, f"Levelling a curve {depth:g} mm deep.")


def _lower_incisors(features: Features, lips: float | None) -> Item:
    name, mm, reason = "Incisor correction", 0.0, ""
    overjet = features.get("Overjet")
    if (impa := features.get("IMPA")) is not None:
        # Over a steep jaw, the same lean in the face is a smaller angle to the jaw.
        low, high = (end - max(0, features.get("FMA", 0) - STEEP_FMA) for end in USUAL_IMPA)
        class_iii = features.get("ANB", 0) < 0 or (overjet is not None and overjet < OVERJET_MM[0])
        if impa > high and (lips is None or lips > FLAT_LIPS_MM):
            # Leaning incisors only tip a close case, unless they push the lips forward.
            strained = features.get("lips_apart") or (lips is not None and lips >= FULL_LIPS_MM)
            mm = min(
                MAX_UPRIGHTING_MM if strained else SOME_UPRIGHTING_MM,
                MM_PER_DEGREE * (impa - high),
            )
            end = impa - mm / MM_PER_DEGREE
            reason = f"Uprighting the incisors from an IMPA of {impa:.0f}\u00b0 to {end:.0f}\u00b0."
        elif impa < low and not class_iii:
            mm = -min(MAX_ADVANCE_MM, MM_PER_DEGREE * (low - impa))
            end = impa - mm / MM_PER_DEGREE
            reason = (
                f"Tipping the incisors forward from an IMPA of {impa:.0f}\u00b0 to {end:.0f}\u00b0."
            )
    if overjet is not None and (back := MM_PER_MM * (OVERJET_MM[0] - overjet)) > max(mm, 0):
        mm, reason = back, f"Moving the incisors back, from an overjet of {overjet:.1f} mm to 1 mm."
    return Item(name, mm, reason)


def _upper_incisors(features: Features, lower_mm: float) -> Item:
    """They must end at the right overjet to where the lower ones end."""
    overjet = features.get("Overjet")
    if overjet is None:
        return Item("Incisor correction", max(0, lower_mm), "Following the lower incisors back.")
    class_i = {features[side] for side in _SIDES if side in features} == {0}
    target = CLASS_I_OVERJET_MM if class_i else OVERJET_MM[1]
    after = overjet + lower_mm / MM_PER_MM
    moved = f" ({after:.1f} mm once the lower incisors have moved)" if lower_mm else ""
    reason = f"Reducing an overjet of {overjet:.1f} mm{moved} to {target} mm."
    return Item("Incisor correction", max(0, MM_PER_MM * (after - target)), reason)


def _allowance(features: Features, lips: float | None) -> list[Item]:
    items = [Item("Without extraction", ALLOWANCE_MM, "By reducing enamel and widening the arch.")]
    if features.get("lips_apart"):
        items.append(Item("Profile", -1.5, "The lips are apart at rest."))
    elif lips is not None and not FLAT_LIPS_MM < lips < FULL_LIPS_MM:
        full = lips >= FULL_LIPS_MM
        where = f"{abs(lips):.1f} mm {'in front of' if full else 'behind'} the E-line"
        items.append(Item("Profile", -1.5 if full else 1.5, f"The lips lie {where}."))
    fma, overbite = features.get("FMA"), features.get("Overbite")
    if fma is not None and not FLAT_FMA < fma < STEEP_FMA:
        steep = fma >= STEEP_FMA
        effect = "expansion would open the bite" if steep else "extraction would deepen the bite"
        items.append(
            Item("Vertical pattern", -1 if steep else 1, f"At an FMA of {fma:.0f}\u00b0, {effect}.")
        )
    elif overbite is not None and not 0 <= overbite <= 5:
        reason = f"The overbite is {overbite:.1f} mm."
        items.append(Item("Vertical pattern", -1 if overbite < 0 else 1, reason))
    return items


def _molars(features: Features) -> tuple[float, float]:
    """Right and left: above 0 for Class II, below for Class III. Failing molars, the film tells."""
    known = [features[side] for side in _SIDES if side in features] or [_molars_by_film(features)]
    return known[0], known[-1]


def _molars_by_film(features: Features) -> int:
    """1 for Class II, -1 for Class III and 0 for Class I: by the overjet, or else by ANB."""
    overjet = features.get("Overjet")
    if overjet is None:
        value, low, high = features.get("ANB", 2), -1, 6
    else:
        value, low, high = overjet, 0, 5
    if value > high:
        return 1
    if value < low:
        return -1
    return 0


def _skews(features: Features, offset: float) -> tuple[float, float]:
    """For each arch, how much more than half of its need lies on the right.

    A midline moves into space on the other side. What midlines leave unexplained of a difference
    between the sides' molars falls to the arch that lies too far forward.
    """
    upper, lower = (-features.get(f"{arch}_midline_mm", 0) for arch in ("upper", "lower"))
    if "right_molars" in features and "left_molars" in features:
        wanted = (features["right_molars"] - features["left_molars"]) / 2
        if (rest := wanted - (upper - lower)) * wanted > 0:
            share = 0.5 if offset == 0 else float(offset > 0)
            upper, lower = upper + share * rest, lower - (1 - share) * rest
    return _if_noticed(upper), _if_noticed(lower)


def _if_noticed(mm: float) -> float:
    return mm if abs(mm) >= UNNOTICED_MM else 0.0
