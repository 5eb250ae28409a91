"""The calculator. It works in fractions, so money adds exactly. Only the worker calls it."""

import ast
import math
import re
import statistics
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Context, Decimal
from fractions import Fraction
from itertools import product
from typing import Any

import simpleeval

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp)\b"
_SCALES = {"k": 3, "thousand": 3, "million": 6, "bn": 9, "billion": 9, "trillion": 12}
_SPELLINGS = {
    r"\^": "**",
    r"[×·]| (?:x|of|times) |(?<=[1-9])x(?=\d)|(?<=\d0)x(?=\d)": "*",
    "[÷⁄]": "/",
    "[−–]": "-",
    "π": "pi",
    rf"√({_NUMBER})": r"sqrt(\1)",
    "√": "sqrt",
    rf"({_NUMBER}) ?({'|'.join(_SCALES)})\b": r"(\1*\2)",
    # With an operand after it, the sign means a remainder.
    rf"({_NUMBER})(?:%(?! *[\w(.])| %(?= *(?:[*/),]|$))| percent\b)": r"(\1*percent)",
    r"\bmod\b(?!\()": "%",
    r"\b(\d+)!(?![=!])": r"factorial(\1)",
}
_GROUPED = re.compile(r"(?<![\w.])(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?!\d)")
# Such as max(1,5, 2,5).
_DECIMAL_COMMA = re.compile(r"\d,\d\d?, |, [\d.]+,\d\d?\b")
_MOST_DOUBTS = 8
_COMMAS = (
    "its commas can be read in more than one way. Write numbers without thousands separators, "
    "with a decimal point, and with a space after each comma of a list: max(1200, 950.5)."
)


def calculate(code: str) -> str:
    results, failure = set(), None
    for reading in _readings(_normalised(code)):
        try:
            results.add(_shown(_evaluate(reading)))
        except (TypeError, ValueError, ArithmeticError) as error:
            failure = failure or error
    if len(results) > 1:
        raise ValueError(_COMMAS)
    if failure and not results:
        raise failure
    return results.pop()


def _normalised(text: str) -> str:
    # Normalising would otherwise turn 10² into 102, and 1½ into 11/2.
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"**(\g<0>)", text)
    text = re.sub(r"(\d*) ?([¼-¾⅐-⅞])", lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split()).strip(" =?")
    if len(set(re.findall(_CURRENCY, text.replace("usd", "$").replace("eur", "€")))) > 1:
        raise ValueError("it mixes currencies. Convert them, and write plain numbers.")
    # An amount of money is one number, wherever it stands.
    text = re.sub(rf"(?<=[$€£¥₹]){_GROUPED.pattern}", lambda n: n[0].replace(",", ""), text)
    return re.sub(_CURRENCY, "", text).strip()


def _readings(text: str) -> Iterator[str]:
    """In a function or a list, the comma of 1,200 may also part two numbers."""
    commas = {
        at for found in _GROUPED.finditer(text) for at in range(*found.span()) if text[at] == ","
    }
    lists, doubts = [False], []
    for at, character in enumerate(text):
        if character in "([":
            name = re.search(r"(\w*) ?$", text[max(0, at - 12) : at])
            lists.append(character == "[" or bool(name and name[1] in _FUNCTIONS))
        elif character in ")]" and len(lists) > 1:
            lists.pop()
        elif at in commas and lists[-1] and text[at + 1] != "0":
            doubts.append(at)
    if len(doubts) > _MOST_DOUBTS or _DECIMAL_COMMA.search(text):
        raise ValueError(_COMMAS)
    for parts in product((False, True), repeat=len(doubts)):
        dropped = commas - {at for at, is_kept in zip(doubts, parts, strict=True) if is_kept}
        yield "".join(character for at, character in enumerate(text) if at not in dropped)


def _evaluate(text: str) -> Any:
    for spelling, meaning in _SPELLINGS.items():
        text = re.sub(spelling, meaning, text)
    names = {"pi": math.pi, "e": math.e, "percent": Fraction(1, 100)}
    calculator = simpleeval.SimpleEval(
        functions=_FUNCTIONS, names=names | {word: 10**power for word, power in _SCALES.items()}
    )
    calculator.operators |= {ast.Div: _divide, ast.Pow: _power}
    calculator.nodes[ast.Constant] = lambda node: _literal(node, text)
    calculator.nodes[ast.List] = lambda node: tuple(map(calculator._eval, node.elts))
    try:
        tree = ast.parse(text, mode="eval").body
        _check(tree)
        return calculator.eval(text, tree)
    except (SyntaxError, simpleeval.NameNotDefined, simpleeval.FunctionNotDefined):
        raise ValueError(
            "write one expression, without words or units, such as (1200 + 50.5) * 15%. "
            f"The functions are {', '.join(_FUNCTIONS)}."
        ) from None


def _check(tree: ast.AST) -> None:
    def is_percentage(node: ast.AST) -> bool:
        return isinstance(node, ast.BinOp) and getattr(node.right, "id", "") == "percent"

    for node in ast.walk(tree):
        if isinstance(node, ast.Tuple):
            raise ValueError(_COMMAS)
        if not isinstance(node, ast.BinOp):
            continue
        if ast.List in (type(node.left), type(node.right)):
            raise ValueError("a list can only be given to a function, as in sum([1, 2]).")
        if isinstance(node.op, ast.Add | ast.Sub) and is_percentage(node.right):
            first = node.left
            while isinstance(first, ast.BinOp) and isinstance(first.op, ast.Add | ast.Sub):
                first = first.left
            if not is_percentage(first) and getattr(first, "value", None) != 1:
                raise ValueError("say what the percentage is of, as in 80 * (1 + 15%).")


def _literal(node: ast.Constant, text: str) -> Any:
    if not isinstance(node.value, int | float):
        raise SyntaxError
    written = text.encode()[node.col_offset : node.end_col_offset].decode()
    return _whole(Fraction(written)) if isinstance(node.value, float) else node.value


def _whole(value: Any) -> Any:
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value


def _divide(top: Any, bottom: Any) -> Any:
    if not bottom:
        raise ZeroDivisionError("division by zero")
    return _whole(top * Fraction(1) / bottom)


def _power(base: Any, power: Any, modulus: int | None = None) -> Any:
    base, power = _whole(base), _whole(power)
    if modulus is not None:
        return pow(base, power, _whole(modulus))
    is_long = isinstance(base, Fraction) and abs(power) > 1000
    value = simpleeval.safe_power(float(base) if is_long else base, power)
    if isinstance(value, complex):
        raise ValueError("a negative number has no such power.")
    return value


def _round(value: Any, ndigits: int = 0) -> Any:
    """Rounds a half away from zero, as a spreadsheet does."""
    step = Fraction(10) ** -ndigits
    return math.floor(abs(value) / step + Fraction(1, 2)) * step * (-1 if value < 0 else 1)


def _of_many(function: Callable[[Any], Any]) -> Callable[..., Any]:
    def call(*values: Any) -> Any:
        if len(values) == 1 and not isinstance(values[0], tuple):
            raise TypeError("give that function two or more numbers, with commas between them.")
        return function([Fraction(each) for each in (values[0] if len(values) == 1 else values)])

    return call


def _of_whole(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: function(*map(_whole, values))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: _of_many(each) for each in (sum, min, max)},
    **dict.fromkeys(("mean", "average", "avg"), _of_many(statistics.mean)),
    "median": _of_many(statistics.median),
    "stdev": _of_many(statistics.stdev),
    **{"abs": abs, "round": _round, "pow": _power, "ln": lambda value: math.log(value)},
    **{
        name: _of_whole(getattr(math, name))
        for name in "sqrt log log10 log2 exp sin cos tan floor ceil gcd lcm comb factorial".split()  # noqa: SIM905
    },
}


def _shown(value: Any) -> str:
    value = _whole(value)
    if isinstance(value, Fraction):
        top, bottom = map(Decimal, value.as_integer_ratio())
        exact = Context(prec=20).divide(top, bottom)
        value = exact if exact == value else Context(prec=15).divide(top, bottom).normalize()
        return f"{value:f}" if -10 < value.adjusted() < 20 else f"{value:g}"
    if isinstance(value, tuple):
        return ", ".join(map(_shown, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)
