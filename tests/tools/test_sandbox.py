import pytest

from tertulia.tools.arithmetic import calculate
from tertulia.tools.javascript import run_script
from tertulia.tools.sandbox import run_code


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("$1,200 * 12", "14400"),
        ("15% of 80", "12"),
        ("15 percent of $1,200 =", "180"),
        ("80 * 15%", "12"),
        ("1000 * (1 + 5%)^2", "1102.5"),
        ("100% - 15%", "0.85"),
        ("10 % 3 + 10%4", "3"),
        ("100.1 - 100", "0.1"),
        ("1234567890123456.78 + 0.01", "1234567890123456.79"),
        ("1/3", "0.333333333333333"),
        ("sum(1, 2, 3.5) + SUM([1, 2])", "9.5"),
        ("average(1, 2)", "1.5"),
        ("max($1,200, $950)", "1200"),
        ("max(1,000, 950)", "1000"),
        ("max(100,200)", "200"),
        ("sqrt(1,600) + 1,000", "1040"),
        ("round(1,234.567, 2)", "1234.57"),
        ("round(2.675, 2) + round(2.5)", "5.68"),
        ("pow(2,100)", str(2**100)),
        ("1,20,000 / 2", "60000"),
        ("3 x 4 × 10²", "1200"),
        ("1½ * 2", "3"),
        ("1.5 million / 3k", "500"),
        ("5! + factorial(6/2)", "126"),
        ("2^0.5", "1.4142135623731"),
    ],
)
def test_the_calculator_reads_usual_spellings(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    ("expression", "remedy"),
    [
        ("max(1,200, 950)", "without thousands separators"),
        ("max(1,200,950)", "without thousands separators"),
        ("sum([1,200, 950])", "without thousands separators"),
        ("sum(1.234,56, 2)", "with a decimal point"),
        ("1,5 * 2", "with a decimal point"),
        ("1.200,50 + 1", "with a decimal point"),
        ("80 + 15%", "what the percentage is of"),
        ("$5 + €5", "mixes currencies"),
        ("12 months * 5", "without words or units"),
        ("[1, 2] * 2", "given to a function"),
    ],
)
def test_the_calculator_refuses_what_it_could_misread(expression, remedy):
    with pytest.raises(ValueError, match=remedy):
        calculate(expression)


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("new Map([['a', new Set([1, 2])], [3, 4]])", '{"a":[1,2],3:4}'),
        ("new Map([['a', 1]]).keys()", '["a"]'),
        ("[NaN, 1 / 0, undefined, null, /a/]", "[NaN,Infinity,undefined,null,/a/]"),
        (
            "({e: new Error('no'), d: new Date(0)})",
            '{"e":Error: no,"d":"1970-01-01T00:00:00.000Z"}',
        ),
        ("const a = [new Uint8Array(2)]; a.push(a); a", "[[0,0],(itself)]"),
    ],
)
def test_a_script_shows_every_kind_of_value(code, result):
    assert run_script(code) == result


async def test_the_worker_gives_a_result_or_an_error():
    assert await run_code("arithmetic", "stdev(2, 4, 6) * √4") == "4"
    assert await run_code("javascript", "new Set('aab')") == '["a","b"]'
    assert (await run_code("arithmetic", "max(1,200, 950)")).startswith("Error: its commas")
