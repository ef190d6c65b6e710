import numpy as np
import pytest
from rao_samples import HALF, MOTIONS, OMEGAS, assert_is_hull, hull

from seastate_core.errors import InputError
from seastate_core.vessels.tables.table import make_table


def tabulate(headings=HALF, omegas=OMEGAS, speeds=(0.0,), spoil=None, **options):
    values = np.array([[[hull(w, mu, u) for w in omegas] for mu in headings] for u in speeds])
    if spoil:
        values[spoil[0]] = spoil[1]
    return make_table(
        speed=speeds,
        wave_heading=np.radians(headings),
        omega=omegas,
        motions=MOTIONS[::-1],
        values=values[..., ::-1],
        place="ship.rao",
        **options,
    )


@pytest.mark.parametrize(
    "headings", [HALF, HALF[::-1], range(-180, 1, 45), range(180, 361, 45), range(0, 361, 45), range(-180, 181, 45)]
)
def test_half_and_whole_circles_in_any_order_give_one_table(headings):
    assert_is_hull(tabulate(list(headings)))


def test_descending_logarithmic_and_repeated_axes_are_sorted():
    omegas = list(np.geomspace(2, 0.05, 9))
    assert_is_hull(tabulate(omegas=[*omegas, omegas[3]], speeds=(3, 0)), omegas, speeds=(0, 3))


def test_a_whole_circle_keeps_its_asymmetry():
    table = tabulate(range(0, 360, 45), spoil=((0, 6, 0, 2), 0.5))
    assert table.values[0, [2, 6], 0, 2] == pytest.approx([hull(0.1, 90)[2], 0.5])


def test_a_quarter_is_mirrored_only_with_fore_aft_symmetry():
    assert_is_hull(tabulate((0, 45, 90), fore_aft_symmetry=True))
    with pytest.raises(InputError, match=r"between 90° and 270°.*fore_aft_symmetry"):
        tabulate((0, 45, 90))


@pytest.mark.parametrize("headings", [(0, 90, 180), (-180, -90, 0, 90, 180), (270, 180, 90, 0)])
def test_headings_may_be_90_degrees_apart(headings):
    assert_is_hull(tabulate(headings), step=90)


@pytest.mark.parametrize("speed", [0, 3])
@pytest.mark.parametrize("headings", [(0,), (90,), (0, 180), (0, 30), (0, 90), (90, 180), (0, 90, 270), (0, 100, 180)])
def test_fore_aft_symmetry_is_advised_only_where_it_works(headings, speed):
    with pytest.raises(InputError, match="at most 90° apart") as refusal:
        tabulate(headings, speeds=(speed,))
    if "fore_aft_symmetry" in str(refusal.value):
        assert_is_hull(tabulate(headings, speeds=(speed,), fore_aft_symmetry=True), step=90)
    else:
        with pytest.raises(InputError) as refusal:
            tabulate(headings, speeds=(speed,), fore_aft_symmetry=True)
        assert "fore_aft_symmetry" not in str(refusal.value)


def test_fore_aft_symmetry_does_not_hold_under_way():
    with pytest.raises(InputError, match="under way"):
        tabulate((0, 45, 90), speeds=(3,), fore_aft_symmetry=True)


def test_0_and_360_must_agree():
    with pytest.raises(InputError, match="heading 0° is there twice"):
        tabulate(range(0, 361, 45), spoil=((0, 8, 0, 2), -1))


def test_a_value_that_is_not_finite_is_refused_with_its_place():
    with pytest.raises(InputError, match=r"ship.rao: roll .* 90° and 0.15 rad/s"):
        tabulate(spoil=((0, 2, 1, 3), np.nan))


def test_the_limit_of_zero_frequency_is_dropped_even_if_unsolved():
    assert_is_hull(tabulate(omegas=(0, *OMEGAS), spoil=((0, 0, 0), np.nan)))
