"""Running a study from nothing to its report."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seastate_core.arguments import refuses_lists
from seastate_core.errors import InputError, require_one_of
from seastate_core.learning.devices import choose_device
from seastate_core.observer import SILENT, Observer
from seastate_core.reports.page import write_page
from seastate_core.settings import FORMAT_VERSION, check_format, choose_seed
from seastate_core.storage.outputs import PathLike, claimed, staged, work_folder
from seastate_core.studies.bench import Bench, Plan
from seastate_core.studies.usv import page as usv_study
from seastate_core.studies.usv import run as usv
from seastate_core.studies.yukun import page as yukun_study
from seastate_core.studies.yukun import run as yukun

_STUDIES: dict[str, Any] = {"usv": (usv.run, usv_study.page), "yukun": (yukun.run, yukun_study.page)}
_PLAN = "plan.json"


@dataclass(frozen=True)
class Report:
    """`summary` is the headline table as text, and `figures` are all the scores, as `results.json` has them."""

    path: Path
    summary: list[list[str]]
    figures: dict[str, Any]


def _write_json(path: Path, values: object) -> None:
    with staged(path, overwrite=True) as draft:
        draft.write_text(json.dumps(values, indent=1), encoding="utf-8")


def _read_plan(path: Path) -> Plan:
    try:
        values = dict(json.loads(path.read_bytes()))
    except (RecursionError, TypeError, ValueError):
        raise InputError(f"{path}: is not a study's plan. Name another folder with `output`.") from None
    check_format(values.pop("format_version", 1), path)
    return Plan.parse(values, path)


def _plan(folder: Path, asked: dict[str, Any], defaults: dict[str, Any]) -> Plan:
    """The plan that the folder holds, if it agrees with what is `asked`, or else a new one."""
    given = {key: value for key, value in asked.items() if value is not None}
    if (folder / _PLAN).is_file():
        plan = _read_plan(folder / _PLAN)
        if other := [f"{key} {getattr(plan, key)}" for key, value in given.items() if getattr(plan, key) != value]:
            raise InputError(f"{folder}: holds a study with {', '.join(other)}. Name another folder with `output`.")
        return plan
    if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder}: exists and holds no study. Name another folder with `output`.")
    plan = Plan.parse(defaults | given, "Options")
    _write_json(folder / _PLAN, {"format_version": FORMAT_VERSION, **plan.model_dump()})
    return plan


@refuses_lists
def study(
    name: str,
    *,
    quick: bool = False,
    whole_records: bool | None = None,
    search: int = 0,
    seed: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    output: PathLike | None = None,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Report:
    """Reproduce a paper in a folder, and write a report there. After a break, the same call carries on.

    Args:
        name, quick: "usv" or "yukun"; and whether to take a tiny size, which only shows that it runs.
        whole_records: Whether Yu Kun's networks see whole records, as they do by default on a GPU, or stretches.
        search: How many points of that paper's grid to try for each architecture.
        seed: Makes the run repeatable. The default is a fresh one, which is stored.
        device, scheduler: "auto", "cpu" or "cuda"; and a Dask scheduler's address, or "local", to share the work.
        output: The folder. The default is `study-NAME` in the work folder.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    require_one_of("a study", name, _STUDIES)
    if name == "usv" and (search or whole_records is not None):
        raise InputError("`search` and `whole_records` go with the yukun study.")
    folder = (Path(output) if output else work_folder(workdir) / f"study-{name}{'-quick' * quick}").resolve()
    defaults = {"whole_records": choose_device(device).type == "cuda", "seed": choose_seed(seed)}
    asked = {"name": name, "quick": quick, "whole_records": whole_records, "search": search, "seed": seed}
    run, page = _STUDIES[name]
    with claimed(folder):
        plan = _plan(folder, asked, defaults)
        observer.note(f"The study is in {folder}, seed {plan.seed}")
        results = run(Bench(plan, folder, device, scheduler, observer))
        observer.note("Writing the report")
        values, figures = page(results), results.figures()
        _write_json(folder / "results.json", figures)
        write_page(
            f"{name}_study.html", folder / "report.html", overwrite=True, package=__package__, plan=plan, **values
        )
    return Report(folder / "report.html", values["summary"], figures)
