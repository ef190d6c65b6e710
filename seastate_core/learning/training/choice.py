"""The network that a user asks for, and how it is to be trained."""

from collections.abc import Mapping, Sequence
from typing import Any

from seastate_core.errors import InputError, require_one_of
from seastate_core.learning.networks.shape import ATTENTIONS, Layers
from seastate_core.learning.recipe import MOST_FOLDS, Recipe
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.quantities import MOTIONS, TARGETS, Motion, listed
from seastate_core.settings import Settings


class Choice(Settings):
    """No `motions` are all that the dataset has, and no `targets` the sea's. `changes` are to the recipe."""

    architecture: str
    attention: str
    motions: tuple[Motion, ...]
    targets: tuple[str, ...]
    paper: bool
    changes: dict[str, Any]
    layers: Layers
    folds: int | None

    @classmethod
    def checked(
        cls, arch: str, *, attn: str = "none", motions: Sequence[str] = (), targets: Sequence[str] = (),
        recipe: str = "default", settings: Mapping[str, Any] | None = None, epochs: int | None = None,
        folds: int | None = None,
    ) -> "Choice":  # fmt: skip
        """From the arguments of `train`."""
        motions, targets = listed(motions), listed(targets)
        require_one_of("a network", arch, ARCHITECTURES)
        require_one_of("a kind of attention", attn, ATTENTIONS)
        require_one_of("a recipe", recipe, ("default", "paper"))
        architecture = ARCHITECTURES[arch]
        if attn != "none" and not architecture.convolutional:
            takers = [name for name, each in ARCHITECTURES.items() if each.convolutional]
            raise InputError(f"{arch} has no attention. `attn` goes with {', '.join(takers)}.")
        if recipe == "paper" and not architecture.paper:
            raise InputError(f"{arch} is not from a paper. Leave out `recipe`.")
        if folds is not None and not 2 <= folds <= MOST_FOLDS:
            raise InputError(f"`folds` is {folds}. Give 2 to {MOST_FOLDS}.")
        for motion in motions:
            require_one_of("a motion", motion, MOTIONS)
        for target in targets:
            require_one_of("a target", target, TARGETS)
        changes = dict(settings or {}) | ({} if epochs is None else {"epochs": epochs})
        known = [*Recipe.model_fields, *(Layers.model_fields if architecture.convolutional else ())]
        for key in changes:
            require_one_of(f"a setting of {arch}", key, known)
        layers = Layers.parse({key: changes.pop(key) for key in Layers.model_fields if key in changes}, "Settings")
        Recipe.parse(dict(architecture.recipe) | changes, "Settings")
        return cls(
            architecture=arch, attention=attn, motions=tuple(motion for motion in MOTIONS if motion in motions),
            targets=tuple(dict.fromkeys(targets)), paper=recipe == "paper", changes=changes, layers=layers, folds=folds,
        )  # fmt: skip

    @property
    def fixes_epochs(self) -> bool:
        """Whether the number of epochs is given, rather than planned to suit the time."""
        return self.paper or "epochs" in self.changes

    def recipe(self, motions: int, target: str) -> Recipe:
        architecture = ARCHITECTURES[self.architecture]
        base = architecture.paper(motions, target) if self.paper and architecture.paper else architecture.recipe
        return Recipe(**dict(base) | self.changes)
