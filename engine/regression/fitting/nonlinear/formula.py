"""The user's own formula, as people write one, checked to be nothing but arithmetic."""

import ast
import keyword
import re
import unicodedata
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted

MOST_PARAMETERS = 12
_LONGEST = 400
FUNCTIONS = {
    **{name: getattr(np, name) for name in "exp log log10 log2 sqrt abs sin cos tan".split()},
    **{name: getattr(np, name) for name in "sinh cosh tanh arctan".split()},
    "ln": np.log,
    "atan": np.arctan,
}
_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_TYPED = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "^": "**", "π": "pi"}
    | {"[": "(", "]": ")", "{": "(", "}": ")", "²": "**2", "³": "**3"}
)
_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")
_JOINED = re.compile(r"[a-ce-zA-Z]\d?[xX]")  # A forgotten *, though dx is a usual width.
_EXAMPLE = "as in a*exp(-k*x) + c"


@dataclass(frozen=True, eq=False)
class Formula:
    """`names` are its parameters as they first appear. It is linear in all of `linear` at once."""

    text: str
    tree: ast.expr
    names: tuple[str, ...]
    linear: tuple[str, ...]
    starts: Mapping[str, float]

    def evaluate(self, x: Any, parameters: Mapping[str, Any]) -> Any:
        from simpleeval import SimpleEval  # Late, to start quickly.

        names = {"x": x, "pi": np.pi, **parameters}
        return SimpleEval(_OPERATORS, FUNCTIONS, names).eval(self.text, self.tree)


@lru_cache(maxsize=8)
def parse_formula(typed: str) -> Formula:
    """Starting values may follow a semicolon: a*exp(-k*x); k = 0.1."""
    written, _, given = " ".join(typed.split()).partition(";")
    text = re.sub(r"^(\w+ ?(\(\w+\))?)? ?[=~] ?", "", written.strip())
    if not text:
        raise InputError(f"Type a formula in x, {_EXAMPLE}.")
    if len(text) > _LONGEST:
        raise InputError(f"A formula can have at most {_LONGEST} characters.")
    if "d" not in _WORD.findall(text):  # Textbooks end a model with its error, unless e follows d.
        text = re.sub(r" ?\+ ?[eε]$", "", text)
    tree = _tree(text)
    names = tuple(dict.fromkeys(name for name in _names(tree) if name not in ("x", "pi")))
    for name in filter(_JOINED.fullmatch, names):
        raise InputError(
            f"{quoted(name)} would be one parameter. To multiply, write {name[:-1]}*x."
        )
    if "x" not in _names(tree):
        raise InputError(f"The formula has no x. Write x for what was varied, {_EXAMPLE}.")
    if "y" in names:
        raise InputError(f"The formula must give y from x, and cannot hold y, {_EXAMPLE}.")
    if not 0 < len(names) <= MOST_PARAMETERS:
        raise InputError(f"The formula needs 1 to {MOST_PARAMETERS} parameters, {_EXAMPLE}.")
    linear: tuple[str, ...] = ()
    for name in names:
        linear += (name,) if _degree(tree, {*linear, name}) == 1 else ()
    return Formula(text, tree, names, linear, _starts(given, names))


def _tree(text: str) -> ast.expr:
    def spelled(word: re.Match[str]) -> str:
        if word[0].lower() in ("x", "pi", *FUNCTIONS):
            return word[0].lower()
        return f"{word[0]}_" if keyword.iskeyword(word[0]) else word[0]

    python = _WORD.sub(spelled, unicodedata.normalize("NFKC", text.translate(_TYPED)))
    python = re.sub(r"(?<![\w.])e ?(?=\*\*)", repr(np.e), python)
    if "," in python or "#" in python:
        raise InputError(
            "The formula cannot hold a comma or a #. Write decimals with a point, powers with ^, "
            "and starting values after a semicolon."
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(python, mode="eval").body
    except (SyntaxError, ValueError) as error:
        is_open = python.count("(") != python.count(")")
        cause = "Its brackets do not match" if is_open else f"Write every * out, {_EXAMPLE}"
        raise InputError(f"The formula {quoted(text)} cannot be read. {cause}.") from error
    _check(tree)
    return tree


def _check(node: ast.expr) -> None:
    """Whole numbers become floats, whose powers can neither take long nor wrap around."""
    match node:
        case ast.Constant(int() | float() as value) if abs(value) < 1e300:
            node.value = float(value)
        case ast.Name(name) if name in FUNCTIONS:
            raise InputError(f"{name} needs brackets, as in {name}(x).")
        case ast.Name():
            pass
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            _check(left)
            _check(right)
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            _check(operand)
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            _check(argument)
        case ast.Call():
            raise InputError(
                f"{quoted(ast.unparse(node.func))} is not a function of one number. To multiply, "
                f"write *. The functions are {listed([*FUNCTIONS], len(FUNCTIONS))}."
            )
        case _:
            raise InputError(f"{quoted(ast.unparse(node))} is not arithmetic. Use + - * / and ^.")


def _names(tree: ast.expr) -> list[str]:
    found = (each for each in ast.walk(tree) if isinstance(each, ast.Name))
    return [n.id for n in sorted(found, key=lambda n: n.col_offset) if n.id not in FUNCTIONS]


def _degree(node: ast.expr, names: set[str]) -> int:
    """0 where it holds none of the names, 1 where it is linear in them, and else more."""
    match node:
        case ast.Name(name):
            return int(name in names)
        case ast.UnaryOp(_, operand):
            return _degree(operand, names)
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return max(_degree(left, names), _degree(right, names))
        case ast.BinOp(left, ast.Mult(), right):
            return _degree(left, names) + _degree(right, names)
        case ast.BinOp(left, ast.Div(), right):
            return _degree(left, names) + 2 * _degree(right, names)
    return 0 if names.isdisjoint(_names(node)) else 2


def _starts(given: str, names: tuple[str, ...]) -> dict[str, float]:
    starts = {}
    for part in filter(str.strip, re.split("[,;]", given.translate(_TYPED))):
        name, _, value = (each.strip() for each in part.partition("="))
        name = f"{name}_" if keyword.iskeyword(name) else unicodedata.normalize("NFKC", name)
        if name not in names or not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", value):
            raise InputError(
                f"{quoted(part)} is not a starting value. After the semicolon, give any of "
                f"{listed(names, MOST_PARAMETERS)} a number, as in {names[0]} = 0.5."
            )
        starts[name] = float(value)
    return starts
