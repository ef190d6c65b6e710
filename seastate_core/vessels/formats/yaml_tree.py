"""A YAML file as a tree of text whose every part knows its line. Nothing in it is constructed or run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import yaml

from seastate_core.errors import InputError
from seastate_core.vessels.formats.rows import Row, read_text, to_numbers

_Meaning = TypeVar("_Meaning")


@dataclass(frozen=True)
class Tree:
    """Keys and choices match in any letter case."""

    path: Path
    node: yaml.Node
    last_line: int

    @property
    def line(self) -> int:
        return int(self.node.start_mark.line) + 1

    @property
    def place(self) -> str:
        return f"{self.path}: line {self.line}"

    @property
    def ends_file(self) -> bool:
        return int(self.node.end_mark.line) >= self.last_line

    @property
    def text(self) -> str:
        return str(self.node.value).strip() if isinstance(self.node, yaml.ScalarNode) else ""

    def entries(self) -> dict[str, "Tree"]:
        pairs = self.node.value if isinstance(self.node, yaml.MappingNode) else []
        return {replace(self, node=key).text.lower(): replace(self, node=value) for key, value in pairs}

    def items(self) -> list["Tree"]:
        nodes = self.node.value if isinstance(self.node, yaml.SequenceNode) else []
        return [replace(self, node=node) for node in nodes]

    def row(self) -> Row:
        return Row(self.line, [item.text for item in self.items()])

    def number(self, what: str) -> float | None:
        """None for YAML's ~."""
        if self.text in ("~", ""):
            return None
        return float(to_numbers(self.path, [Row(self.line, [self.text])], 1, what)[0, 0])

    def get(self, key: str) -> "Tree | None":
        return self.entries().get(key.lower())

    def __getitem__(self, key: str) -> "Tree":
        if (value := self.get(key)) is None:
            raise InputError(f"{self.place}: {key} is missing here. Save the whole OrcaFlex model as text data (.yml).")
        return value

    def choice(self, key: str, meanings: Mapping[str, _Meaning]) -> _Meaning:
        value = self[key]
        for word, meaning in meanings.items():
            if word.lower() == value.text.lower():
                return meaning
        raise InputError(f'{value.place}: {key} is "{value.text[:40]}". Choose from {", ".join(meanings)}.')


def read_tree(path: Path) -> Tree:
    text = read_text(path)
    try:
        node = yaml.compose(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise InputError(
            f"{path}: {f'line {mark.line + 1}: ' if mark else ''}not valid YAML ({cause}). "
            "It is cut off or edited: save it again."
        ) from None
    if node is None:
        raise InputError(f"{path}: is empty. Save the OrcaFlex model as text data (.yml).")
    return Tree(path, node, text.rstrip().count("\n") + 1)
