"""What the fit believes before it sees a log. Each value has its source.

A deviation of a positive quantity is that of its logarithm. "Trials" marks a value that was chosen on the tuning set of
`benchmarks/sea_trials.py` and `benchmarks/estimation.py`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """A factor on a group's deviations, which the record decides: its `usual` value, and its limits.

    `doubt` is the deviation of its logarithm about the usual value. Up to `stated`, sampling alone could give it.
    """

    usual: float
    least: float
    most: float
    doubt: float
    stated: float = 0.4


@dataclass(frozen=True)
class SeaPriors:
    # Hs over the peak's wavelength, and the deviation of its square. A fully developed sea has 0.026.
    steepness: float = 0.02
    steepness_deviation: float = 2.5
    # Between Pierson and Moskowitz's 1 and JONSWAP's mean of 3.3.
    peakedness: float = 2.3
    peakedness_deviation: float = 0.5
    # A tail falls at least as Toba's ω⁻⁴, and usually as Phillips's ω⁻⁵. A swell far from its storm has none.
    flattest_tail: float = 4.0
    tail_deviation: float = 4.0
    # The s of cos^2s, between the usual 10 of a wind sea and the 25 or more of a swell.
    spreading: float = 14.0
    spreading_deviation: float = 0.8
    # Departures from those shapes, in level and in direction. Trials.
    shape_scale: Scale = Scale(usual=0.04, least=0.04, most=0.8, doubt=2.0)
    # The same along a log of irregular seas. They persist, so narrow priors would count the textbook again and again.
    ocean_scale: Scale = Scale(usual=0.7, least=0.7, most=1.1, doubt=2.0)
    # Hindcast and measured seas are broader than a system of the textbook.
    ocean_spreading: float = 7.0
    # The α of the spectrum α g² ω⁻⁵: Phillips's, and about the most that JONSWAP's young seas reach.
    phillips: float = 0.0081
    saturation: float = 0.014
    saturation_deviation: float = 0.25
    # A main system that is steeper than that keeps its own α, up to that of a sea with a steepness of about 1/15.
    steepest: float = 0.04


@dataclass(frozen=True)
class UnfeltPriors:
    """The α of a wind sea that is too short for the hull. Hindcast and buoy spectra, and trials."""

    # The least, the likely and the most, above the peak that the logged wind allows.
    with_wind: tuple[float, float, float] = (0.004, 0.0081, 0.013)
    # With no wind logged, the likely one lies between the first two of these.
    without_wind: tuple[float, float, float] = (0.004, 0.011, 0.013)
    # The least is then this share of the likely one.
    least_share: float = 0.4
    # In metres. A lower sea than this suggests light airs, and so less.
    windy_hs: float = 1.5
    # The sine of the angle by which its direction may differ from that of the fitted waves.
    veering: float = 0.5


@dataclass(frozen=True)
class HullPriors:
    """For one kind of response."""

    roll_period: float
    roll_damping: float
    # The hull's effective length, and the periods and the damping of heave and of pitch.
    stretch: float
    vertical_period: float
    vertical_damping: float
    # Of heave, roll and pitch, in waves as long as the hull. They shrink to nothing in long waves.
    gains: tuple[float, float, float]
    phases: tuple[float, float, float]
    # What all three motions share in such waves. It passes for a higher or a lower sea, so no log can show it.
    shared_error: float
    scale: Scale
    roll_scale: Scale
    # What no smooth error can mend in short waves, as a floor under each motion's power. Real ships, and trials.
    distrust: tuple[float, float, float]


@dataclass(frozen=True)
class SensorPriors:
    # The angles against heave: a constant gain, and curves of gain and phase. Real buoys and boats, and trials.
    angle_gain: float = 0.15
    angle_curves: float = 0.4
    angle_phase: float = 0.15
    # Roll alone. A real 5 m boat rolled a quarter to a half of the slope, some 45° out of phase.
    roll_gain: float = 0.6
    roll_phase: float = 0.4
    # In rad/s. A heave filter with a period of 15 to 25 s leads by about this over the frequency.
    heave_lead: float = 0.15
    # In radians, for a sensor that was lined up by eye.
    turn: float = 0.05
    # In radians. No motion shows an error of the compass.
    compass: float = 0.01
    scale: Scale = Scale(usual=0.2, least=0.02, most=1.5, doubt=1.5, stated=0.2)
    roll_scale: Scale = Scale(usual=0.4, least=0.02, most=1.5, doubt=1.5)
    # Along and across, as shares of the length, for a sensor whose place is not given.
    place: tuple[float, float] = (0.25, 0.03)
    # And for one whose place is. A hull whose ends differ couples heave to pitch, as if the sensor had moved.
    stated_place: tuple[float, float] = (0.05, 0.005)
    # The share of a motion that is noise.
    noise: float = 0.003
    noise_deviation: float = 3.0


@dataclass(frozen=True)
class WaterPriors:
    # In m/s, to the north and to the east. Boats of the first length work in tides, and ships of the second at sea.
    currents: tuple[float, float] = (0.85, 0.45)
    lengths: tuple[float, float] = (20.0, 60.0)
    # In metres, or in draughts if that is more, where the water is shallow.
    depth: float = 15.0
    draughts: float = 3.0
    depth_deviation: float = 0.8


@dataclass(frozen=True)
class ChangePriors:
    """Deviations of the steps that an hour brings. Hindcasts and trials."""

    level: float = 0.25
    common_level: float = 0.12
    direction: float = 0.08
    roll_period: float = 0.004
    roll_damping: float = 0.1
    # In m/s. A semidiurnal tide of 1 kn changes by this in an hour.
    current: float = 0.2
    speed: float = 1.0
    depth: float = 0.3
    # What one window's bands have of their own, through gusts and through the shapes that were fitted.
    own_level: float = 0.12
    own_direction: float = 0.05
    # The factor on those where the speed or a motion is missing, and other seas may fit as well.
    ambiguous: float = 4.0
    # What one window alone says of the vessel counts for this share, as its neighbours repeat its errors.
    repeated: float = 0.3
    # The share of the shared error that is left where windows were fitted together. Trials.
    shared_error_left: float = 0.5
    # A step of more than this many deviations is a front, a new swell or a new loading, and is taken whole.
    jump: float = 2.5


@dataclass(frozen=True)
class Odds:
    """The logarithm of each hypothesis's odds against the log as it is stated."""

    shallow: float = -2.0
    # A speed that never changes, at zero and at any other value, which is more likely to have been typed in.
    speed_stuck_at_zero: float = -2.0
    speed_stuck: float = -20.0
    reversed_sign: float = -4.5
    turned_sensor: float = -4.0
    other_size: float = -4.0


@dataclass(frozen=True)
class Priors:
    sea: SeaPriors = SeaPriors()
    unfelt: UnfeltPriors = UnfeltPriors()
    # Main dimensions alone: the stand-in against S175, a tanker and a supply vessel. Loading moves any roll period.
    stand_in: HullPriors = HullPriors(
        roll_period=0.2, roll_damping=0.6, stretch=0.06, vertical_period=0.02, vertical_damping=0.08,
        gains=(0.1, 0.4, 0.15), phases=(0.15, 0.4, 0.15), shared_error=0.04, distrust=(1.5, 10.0, 1.5),
        scale=Scale(usual=1.0, least=0.1, most=2.0, doubt=1.0),
        roll_scale=Scale(usual=1.0, least=0.1, most=3.0, doubt=1.0),
    )  # fmt: skip
    # A solver's table, or a formula that the hull obeys. It is trusted about twice as much.
    table: HullPriors = HullPriors(
        roll_period=0.12, roll_damping=0.4, stretch=0.03, vertical_period=0.02, vertical_damping=0.08,
        gains=(0.05, 0.2, 0.08), phases=(0.08, 0.2, 0.08), shared_error=0.03, distrust=(0.5, 5.0, 0.5),
        scale=Scale(usual=0.4, least=0.05, most=3.0, doubt=1.5),
        roll_scale=Scale(usual=0.4, least=0.05, most=6.0, doubt=1.5),
    )  # fmt: skip
    # On the deviations that a calibration left. A vessel may have been refitted since.
    calibrated: Scale = Scale(usual=1.0, least=0.5, most=10.0, doubt=1.0, stated=1.5)
    sensor: SensorPriors = SensorPriors()
    water: WaterPriors = WaterPriors()
    change: ChangePriors = ChangePriors()
    odds: Odds = Odds()


PRIORS = Priors()
