"""Dividing a change among causes that interact."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import factorial, fsum

MOST_FOR_SHAPLEY = 8
METHODS = {
    "shapley": "Each cause gets its effect averaged over every order in which the changes could have been made.",
    "two_orders": "Each cause gets its effect averaged over making the changes in one order and in its reverse. That "
    "equals the average over every order unless three or more causes interact.",
}
Result = Callable[[frozenset[int]], float]
"""The output with just these causes applied."""


def _iter_subsets(count: int) -> Iterator[frozenset[int]]:
    """Each differs from the one before by one cause, and the last causes change least often."""
    for number in range(2**count):
        gray = number ^ (number >> 1)
        yield frozenset(cause for cause in range(count) if gray >> cause & 1)


def _shapley(count: int, result: Result) -> list[float]:
    results = {subset: result(subset) for subset in _iter_subsets(count)}
    weights = [factorial(size) * factorial(count - size - 1) / factorial(count) for size in range(count)]
    return [
        fsum(
            weights[len(subset)] * (results[subset | {cause}] - without)
            for subset, without in results.items()
            if cause not in subset
        )
        for cause in range(count)
    ]


def _two_orders(count: int, result: Result) -> list[float]:
    forwards = [result(frozenset(range(end))) for end in range(count + 1)]
    backwards = [result(frozenset(range(start, count))) for start in range(count + 1)]
    steps = zip(pairwise(forwards), pairwise(backwards), strict=True)
    return [((after - before) + (kept - dropped)) / 2 for (before, after), (kept, dropped) in steps]


def divide(count: int, result: Result) -> tuple[list[float], str]:
    """Each cause's amount, and the method's name. They add up to the result with all causes less that with none."""
    return (
        (_shapley(count, result), "shapley")
        if count <= MOST_FOR_SHAPLEY
        else (_two_orders(count, result), "two_orders")
    )
