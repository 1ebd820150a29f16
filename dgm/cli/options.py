"""Options that commands share. Those for reading and fitting follow from their declarations."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

import click

from dgm.errors import as_flag
from dgm.events.reading.options import Options
from dgm.parameters import Parameter, parameters_of
from dgm.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])


def _option(name: str, parameter: Parameter) -> Callable[[F], F]:
    """Its value stays text, for the declaration to read."""
    if parameter.is_switch:
        flags = f"{as_flag(name)}/{as_flag(parameter.opposite)}" if parameter.opposite else as_flag(name)
        return click.option(flags, is_flag=True, default=None, help=parameter.help)
    choices = parameter.syntax.choices
    metavar = f"[{'|'.join(choices)}]" if choices else parameter.metavar
    return click.option(as_flag(name), multiple=parameter.many, metavar=metavar, help=parameter.help)


def declared(declaring: type, names: Collection[str] | None = None) -> Callable[[F], F]:
    """An option for each of the class's parameters, or for those named."""

    def decorate(command: F) -> F:
        for name, parameter in reversed(parameters_of(declaring).items()):
            if names is None or name in names:
                command = _option(name, parameter)(command)
        return command

    return decorate


def source(command: F) -> F:
    return click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)(declared(Options)(command))


def output(command: F) -> F:
    return click.option("-o", "--output", default="-", metavar="FILE", help="Write to this file.")(command)


def verbatim(command: F) -> F:
    text = "Do not guard names such as =1+1 from spreadsheets."
    return click.option("--verbatim", is_flag=True, help=text)(command)


def actors(text: str) -> Callable[[F], F]:
    return click.option("--actor", "actors", multiple=True, help=f"{text} By code or name; may be repeated.")


FORECAST_SETTINGS = [name for name in parameters_of(Settings) if name not in ("method", "smooth")]
