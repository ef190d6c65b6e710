"""Text for the terminal: harmless, and in the command line's own words."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seastate_core import Result

_KEYWORDS = [
    "angles",
    "attn",
    "baud",
    "breadth",
    "columns",
    "declination",
    "depth",
    "device",
    "draught",
    "epochs",
    "every",
    "folds",
    "fresh",
    "header",
    "heave",
    "max_minutes",
    "mesh",
    "model",
    "n",
    "output",
    "overwrite",
    "pitch",
    "position",
    "raos",
    "rate",
    "recipe",
    "replay",
    "roll",
    "roll_damping",
    "scheduler",
    "sea",
    "search",
    "seed",
    "series",
    "speed",
    "spreading",
    "vessel",
    "whole_records",
    "window",
]
_OPTIONS = {"n": "-n", "output": "-o", "columns": "--column"}
_COMMANDS = {f"seastate.{name}": name for name in ("simulate", "train", "export")} | {
    "seastate.add_features": "features",
    "seastate.new_vessel": "vessel new",
    "seastate.solve": "vessel solve",
}


def printable(text: object) -> str:
    """The text, with control characters spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def _as_option(found: re.Match[str]) -> str:
    name, value = found[1], found[2] or ""
    if name in _COMMANDS:
        return f"`seastate {_COMMANDS[name]}`"
    if name not in _KEYWORDS:
        return found[0]
    option = _OPTIONS.get(name, f"--{'no-' * (value == 'False')}{name.replace('_', '-')}")
    value = re.sub(r'^\{"(\w+)": (.*)\}$', r"\1=\2", re.sub(r'^"([^ ,]*)"$', r"\1", value))
    return option if value in ("", "True", "False") else f"{option} {value}"


def with_options(message: object) -> str:
    """A message of the library's, with each `keyword=value` and `seastate.function` as a command line has it."""
    return re.sub(r"`([a-z_.]+)(?:=([^`]+))?`", _as_option, str(message))


def flags_with_options(result: "Result") -> "Result":
    return replace(result, flags=[flag._replace(text=with_options(flag.text)) for flag in result.flags])
