"""Whatever is declared can be given to the command and to Python, and every argument is explained."""

import inspect
import re

import click
import pytest

import dgm
from dgm import models
from dgm.cli import cli
from dgm.events.reading.options import Options
from dgm.parameters import parameters_of
from dgm.settings import Settings

SETTINGS = set(parameters_of(Settings))
TAKES = {
    **dict.fromkeys(["fit", "explain", "plot"], SETTINGS),
    **dict.fromkeys(["score", "forecast"], SETTINGS - {"method", "smooth"}),
    **dict.fromkeys(["changes", "trends", "export"], frozenset({"period", "types"})),
}


def options_of(name):
    command = cli.commands[name]
    return {option.name: option for option in command.get_params(click.Context(command))}


@pytest.mark.parametrize("name", TAKES)
def test_a_command_and_its_twin_take_the_settings_that_matter_and_no_others(name):
    assert SETTINGS & options_of(name).keys() == TAKES[name]
    assert SETTINGS & inspect.signature(getattr(dgm, name)).parameters.keys() == TAKES[name]


@pytest.mark.parametrize("name", [*TAKES, "describe", "serve"])
def test_every_reading_option_is_offered(name):
    assert all(options_of(name)[option].help for option in parameters_of(Options))


def test_load_takes_every_reading_option():
    assert inspect.signature(dgm.load).parameters.keys() == {"data", *parameters_of(Options)}


def public_functions():
    """Each with the text that explains it. Results are made by dgm, so their constructors are left out."""
    for module in (dgm, models):
        for name in module.__all__:
            member = getattr(module, name)
            if inspect.isfunction(member):
                yield pytest.param(member, member.__doc__, id=name)
                continue
            for own, method in inspect.getmembers(
                member, lambda one: inspect.isfunction(one) or inspect.ismethod(one)
            ):
                if own == "__init__" and module is models:
                    yield pytest.param(method, f"{member.__doc__} {method.__doc__}", id=name)
                elif not own.startswith("_"):
                    yield pytest.param(method, inspect.getdoc(method), id=f"{name}.{own}")


@pytest.mark.parametrize(("function", "text"), list(public_functions()))
def test_every_argument_is_explained(function, text):
    arguments = inspect.signature(function).parameters.keys() - {"self"}
    assert not [name for name in arguments if not re.search(rf"(?m)`{name}[`\[]|^\s*{name}: \S", text or "")]
