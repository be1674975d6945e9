"""The language that measurements are written in (docs/integrators/definitions.md).

A formula is parsed, checked for the kinds of its arguments and turned into closures. Nothing in
it is ever executed as Python. It is evaluated on arrays, so that one pass gives a value for the
tracing and for each of its small displacements.

Points are complex numbers in the head's frame: real is forward and imaginary is up.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

MAX_LENGTH = 500
MAX_DEPTH = 60
PRIME = "\u02b9"  # stands for the ' of Pog' while parsing: Python allows it in a name

Values = dict[str, Any]  # the landmarks, and every term already worked out from them


class FormulaError(ValueError):
    pass


class Kind(Enum):
    POINT = "a point"
    LINE = "a line"
    NUMBER = "a number"


POINT, LINE, NUMBER = Kind


@dataclass(frozen=True)
class Term:
    """`compute` raises KeyError when it lacks a point. With all of `needs`, it lacks none."""

    kind: Kind
    compute: Callable[[Values], Any]
    needs: frozenset[str] = frozenset()
    has_length: bool = False
    depth: int = 1
    function: str = ""  # what makes it from its parts
    parts: tuple["Term", ...] = ()


def variable(name: str, kind: Kind) -> Term:
    return Term(kind, operator.itemgetter(name), frozenset([name]))


def constant(number: float) -> Term:
    return Term(NUMBER, lambda _: number)


class Line(NamedTuple):
    """Both are complex: a number, or an array with one for each variant of a tracing."""

    start: Any
    direction: Any  # of length 1


def _direction(start: Any, end: Any) -> Any:
    return (end - start) / abs(end - start)


def _local(point: Any, line: Line) -> Any:
    """A point as seen from a line: along it is real, and to its left is imaginary."""
    return (point - line.start) / line.direction


def _meet(first: Line, second: Line) -> Any:
    sine = (first.direction / second.direction).imag
    return first.start - first.direction * _local(first.start, second).imag / sine


def _turn(start: Any, end: Any) -> Any:
    ratio = start / end
    return np.arctan2(ratio.imag, ratio.real) * (180 / math.pi)


def _tilted(line: Line, through: Any, degrees: Any) -> Line:
    """So that `turn` from the line to the new one gives those degrees."""
    return Line(through, line.direction * np.exp(degrees * (-1j * math.pi / 180)))


_Function = tuple[tuple[Kind, ...], Kind, Callable[..., Any]]
_FUNCTIONS: dict[str, _Function] = {
    "mid": ((POINT, POINT), POINT, lambda p, q: (p + q) / 2),
    "meet": ((LINE, LINE), POINT, _meet),
    "line": ((POINT, POINT), LINE, lambda p, q: Line(p, _direction(p, q))),
    "perpendicular": ((LINE, POINT), LINE, lambda line, p: Line(p, line.direction * -1j)),
    "tilted": ((LINE, POINT, NUMBER), LINE, _tilted),
    "angle": (
        (POINT, POINT, POINT),
        NUMBER,
        lambda p, at, q: abs(_turn(_direction(at, p), _direction(at, q))),
    ),
    "turn": ((LINE, LINE), NUMBER, lambda a, b: _turn(a.direction, b.direction)),
    "distance": ((POINT, POINT), NUMBER, lambda p, q: abs(p - q)),
    "ahead": ((POINT, LINE), NUMBER, lambda p, line: _local(p, line).imag),
    "below": ((POINT, LINE), NUMBER, lambda p, line: -_local(p, line).imag),
    "along": ((LINE, POINT, POINT), NUMBER, lambda line, p, q: ((q - p) / line.direction).real),
    "abs": ((NUMBER,), NUMBER, abs),
    "min": ((NUMBER, NUMBER), NUMBER, np.minimum),
    "max": ((NUMBER, NUMBER), NUMBER, np.maximum),
    "signed": ((NUMBER, NUMBER), NUMBER, lambda size, sign: np.where(sign < 0, -size, size)),
}
_LENGTHS = {"distance", "ahead", "below", "along"}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}


def parse(formula: str, names: Mapping[str, Term]) -> Term:
    if len(formula) > MAX_LENGTH:
        raise FormulaError(f"it is longer than {MAX_LENGTH} characters")
    try:
        tree = ast.parse(formula.strip().replace("'", PRIME).replace("\u2019", PRIME), mode="eval")
        return _term(tree.body, names)
    except (SyntaxError, RecursionError, OverflowError) as error:
        raise FormulaError("its brackets, commas or operators do not match up") from error


def _term(node: ast.expr, names: Mapping[str, Term]) -> Term:
    match node:
        case ast.Constant(int() | float() as number):
            return constant(float(number))
        case ast.Name(name):
            name = name.replace(PRIME, "'")
            if name not in names:
                raise FormulaError(f"{name} is not defined before it (letter case counts)")
            return names[name]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            function: _Function = ((NUMBER, NUMBER), NUMBER, _OPERATORS[type(op)])
            return _call("arithmetic", function, [_term(left, names), _term(right, names)])
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _call(
                "a sign", ((NUMBER,), NUMBER, _OPERATORS[type(op)]), [_term(operand, names)]
            )
        case ast.Call(ast.Name("prefer"), [first, second], []):
            return _prefer(_term(first, names), _term(second, names))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return _call(name, _FUNCTIONS[name], [_term(a, names) for a in arguments])
    raise FormulaError(
        f"it may hold only names, numbers, + - * / ** and {', '.join(_FUNCTIONS)}, prefer"
    )


def _call(name: str, function: _Function, arguments: list[Term]) -> Term:
    takes, gives, apply = function
    if tuple(a.kind for a in arguments) != takes:
        raise FormulaError(f"{name} takes {', '.join(kind.value for kind in takes)}")
    depth = 1 + max(a.depth for a in arguments)
    if depth > MAX_DEPTH:
        raise FormulaError(f"it is nested more than {MAX_DEPTH} deep")
    parts = [a.compute for a in arguments]
    key = f"#{id(parts)}"

    def compute(values: Values) -> Any:
        if key not in values:
            values[key] = apply(*[part(values) for part in parts])
        return values[key]

    return Term(
        gives,
        compute,
        frozenset().union(*(a.needs for a in arguments)),
        name in _LENGTHS or any(a.has_length for a in arguments),
        depth,
        name,
        tuple(arguments),
    )


def _prefer(first: Term, second: Term) -> Term:
    if first.kind != second.kind:
        raise FormulaError("prefer takes two things of one kind")

    def compute(values: Values) -> Any:
        try:
            return first.compute(values)
        except KeyError:
            return second.compute(values)

    has_length = first.has_length or second.has_length
    depth = 1 + max(first.depth, second.depth)
    return Term(first.kind, compute, second.needs, has_length, depth, "prefer", (first, second))
