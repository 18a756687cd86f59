"""A clear error where a public function is given the wrong type of argument."""

import functools
import inspect
import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from bpviz.errors import InputError

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Class = TypeVar("_Class", bound=type)

# NumPy's numbers do as well as Python's.
_NUMBERS: dict[type, type] = {int: Integral, float: Real}


def explains_types(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """If a call fails and an argument does not fit its annotation, raise InputError about that.

    Types are looked at only after a failure, so a call that works is never slowed or refused.
    """

    @functools.wraps(function)
    def explained(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        try:
            return function(*args, **keywords)
        except InputError:
            raise
        except (TypeError, ValueError, AttributeError, LookupError):
            if complaint := _complaint(function, args, keywords):
                raise InputError(complaint) from None
            raise

    return explained


def constructor_explains_types(kind: _Class) -> _Class:
    """`explains_types` for the constructor that a dataclass is given."""
    kind.__init__ = explains_types(kind.__init__)  # type: ignore[misc]
    return kind


def _complaint(function: Callable[..., Any], args: Any, keywords: Any) -> str:
    for name, value, hint in _arguments(inspect.signature(function), args, keywords):
        if hint is not inspect.Parameter.empty and not _fits(value, hint):
            wanted = re.sub(r"\b(\w+\.)+", "", inspect.formatannotation(hint))
            plain = isinstance(value, str | Real | list | tuple | dict | None)
            found = reprlib.repr(value) if plain else type(value).__name__
            loads = isinstance(value, str) and "FactorGraph" in wanted
            advice = " bpviz.load reads one from a file." if loads else ""
            return f"`{name}` must be {wanted}, not {found}.{advice}"
    return ""


def _arguments(
    signature: inspect.Signature, args: Any, keywords: Any
) -> Iterator[tuple[str, Any, Any]]:
    """The name, value and annotation of each argument of a call."""
    # A call with too few or too many arguments already has Python's own clear error.
    with suppress(TypeError):
        for name, given in signature.bind(*args, **keywords).arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                yield from ((key, value, parameter.annotation) for key, value in given.items())
            else:
                values = given if parameter.kind is parameter.VAR_POSITIONAL else [given]
                yield from ((name, value, parameter.annotation) for value in values)


def _fits(value: object, hint: Any) -> bool:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str) and value in parts
    if kind is Any or not isinstance(kind, type):
        return True
    if not isinstance(value, _NUMBERS.get(kind, kind)):
        return False
    if parts and isinstance(value, Mapping) and issubclass(kind, Mapping):
        return all(_fits(key, parts[0]) and _fits(item, parts[1]) for key, item in value.items())
    if len(parts) == 1 and isinstance(value, Collection) and issubclass(kind, Iterable):
        return all(_fits(item, parts[0]) for item in value)
    return True
