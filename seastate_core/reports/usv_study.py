"""The USV study's tables."""

from typing import Any

from seastate_core.reports import usv_plots
from seastate_core.studies.published import USV, USV_PEERS
from seastate_core.studies.usv import ALL, OUR_ROLL, PUBLISHED_ROLL, SETS, TARGETS, Results

# Each target's title, and the factor to its unit there.
_SHOWN = {"hs": ("Hs (mm)", 1000), "t1": ("T1 (s)", 1), "wave_heading": ("Heading (°)", 1)}
_TITLES = [title for title, _ in _SHOWN.values()]
# A figure within this multiple of the paper's counts as reached.
_REACHED = 1.25


def _error(target: str, rmse: float, deviation: float | None = None) -> str:
    factor = _SHOWN[target][1]
    return f"{rmse * factor:.3g}" + ("" if deviation is None else f" ± {deviation * factor:.2g}")


def _ours(target: str, scores: dict[str, Any]) -> str:
    return _error(target, scores[target]["rmse"], scores[target]["rmse_deviation"])


def _by_motions(target: str, figures: dict[str, Any]) -> list[list[str]]:
    rows = [["Motions", "Paper's RMSE", "Our RMSE", "Paper's R²", "Our Eq. 12", "Our usual R²"]]
    for motions in SETS:
        (rmse, deviation, r2), scores = USV[target][motions], figures[PUBLISHED_ROLL][motions]
        shares = (f"{value:.3f}" for value in (r2, scores[target]["eq12"], scores[target]["r2"]))
        rows.append([motions, _error(target, rmse, deviation), _ours(target, scores), *shares])
    return rows


def _by_roll_model(figures: dict[str, Any]) -> list[list[str]]:
    rows = [["Motions", *_TITLES]]
    for motions, ours in figures[OUR_ROLL].items():
        published = figures[PUBLISHED_ROLL][motions]
        rows.append([motions, *(f"{_ours(target, published)} → {_ours(target, ours)}" for target in TARGETS)])
    return rows


def page(results: Results) -> dict[str, Any]:
    figures = results.figures()
    ours = {
        "Its networks, published roll model": figures[PUBLISHED_ROLL][ALL],
        "Its networks, oscillator roll model": figures[OUR_ROLL][ALL],
        "spectral, published roll model": figures["spectral"],
    }
    summary = [
        ["RMSE with all three motions", *_TITLES],
        ["The paper", *(_error(target, *USV[target][ALL][:2]) for target in TARGETS)],
        *([name, *(_ours(target, scores) for target in TARGETS)] for name, scores in ours.items()),
    ]
    peers = [[name, *map(_error, TARGETS, errors)] for name, errors in USV_PEERS.items()]
    missed = [
        f"{target} from {motions}"
        for target in TARGETS
        for motions in SETS
        if figures[PUBLISHED_ROLL][motions][target]["rmse"] > _REACHED * USV[target][motions][0]
    ]
    networks = {key[1:]: each for key, each in results.networks.items() if key[0] == PUBLISHED_ROLL}
    return {
        "summary": summary,
        "missed": missed,
        "test": networks[ALL, "hs"],
        "by_motions": {title: _by_motions(target, figures) for target, (title, _) in _SHOWN.items()},
        "peers": [["Study", *_TITLES], *summary[1:3], *peers],
        "by_roll_model": _by_roll_model(figures),
        "figures": {
            "Figure 1: a heave spectrum and its highest ordinates": usv_plots.spectrum_figure(),
            "Figures 3 to 5 and 9 to 11: residuals of the first fold": usv_plots.residual_figure(networks),
            "Figures 6 to 8: error against response power": usv_plots.power_figure(networks),
        },
    }
