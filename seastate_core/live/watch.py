"""The sea state from a stream, again and again, and never from data that have gone stale."""

import math
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from seastate_core.arguments import refuses_lists
from seastate_core.errors import InputError
from seastate_core.estimation.outcomes import set_up
from seastate_core.estimation.results.result import Estimator, Result
from seastate_core.live.sliding import Slide, Sliding, current, stale
from seastate_core.live.streams.decoder import has_motion
from seastate_core.live.streams.feeds import Feed, Inbox, Link, LiveFeed, Replay
from seastate_core.live.streams.sources import open_source
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import for_reading
from seastate_core.logs.samples import Samples
from seastate_core.logs.sources import name_of
from seastate_core.logs.windowing import make_window
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import MOTIONS, SHORTEST_WINDOW, parse_duration
from seastate_core.storage.outputs import PathLike
from seastate_core.vessels.vessel import Vessel

# A sensor is silent after this many seconds with no new motion. A file may be written in bursts, this far apart.
SILENCE, _IDLE_FILE = 10.0, 60.0
_LONGEST_WINDOW = 86400.0

# Each result, and None a few times a second.
Ticks = Generator[Result | None, None, None]


class Status(NamedTuple):
    """In seconds: the `silence` since the last motion, if any has come, and the `wait` for the next estimate."""

    link: Link
    silence: float | None
    wait: float


def _rehearse(estimator: Estimator) -> None:
    """Load the compiled code now, so that the first real estimate is as prompt as the rest."""
    clock, random = np.arange(0, SHORTEST_WINDOW, 0.25), np.random.default_rng(0)
    waves = np.exp(1j * (np.outer(clock, random.uniform(0.5, 1.2, 40)) + random.uniform(0, 7, 40))).sum(axis=1) / 10
    samples = Samples(clock, dict(zip(MOTIONS, (waves.real, waves.imag / 30, waves.imag / 30), strict=True)))
    window = make_window(samples, 0, SHORTEST_WINDOW, LogOptions(speed=0), name="", moored=False)
    estimator.live()([window], False)


class Watch(Iterator[Result]):
    """Results as they fall due. Close it, or use it in a `with`, to let go of the source."""

    def __init__(
        self, name: str, feed: Feed, estimator: Estimator, options: LogOptions, length: float, every: float, *,
        silent_for: float = 0.0, observer: Observer = SILENT, resources: ExitStack | None = None,
    ) -> None:  # fmt: skip
        self.name, self.estimator = name, estimator
        self._estimate, self._length = estimator.live(), length
        self._feed, self._options, self._observer, self._resources = feed, options, observer, resources or ExitStack()
        self._sliding = Sliding(name, options, length, every, moored=estimator.vessel.moored)
        self._idle, self._began = silent_for, time.monotonic()
        # When motion last came, and when the next reminder that it has stopped is due.
        self._moved, self._remind = math.nan, math.inf
        self._said = ""
        self.ticks = self._run()

    @property
    def status(self) -> Status:
        silence = None if math.isnan(self._moved) else time.monotonic() - self._moved
        return Status(self._feed.link, silence, self._sliding.wait)

    def _results(self, slide: Slide) -> list[Result]:
        if not slide.parts:
            return [Result.of(slide.window, slide.window.flags)]
        is_whole = slide.window.end - slide.window.start > self._length - 1
        return current(self._estimate(slide.parts, is_whole), slide.window, self._sliding.every)

    def _tell(self) -> None:
        """Note each change in the link, and why a source that has had time to speak gives no motion."""
        link, waited = self._feed.link, time.monotonic() - self._began
        text = link.lack if math.isnan(self._moved) and waited > SILENCE and "again" not in link.state else link.state
        if text != self._said:
            self._said = text
            self._observer.note(f"{self.name}: {text}.")

    def _silence(self) -> Iterator[Result]:
        if (now := time.monotonic()) >= self._remind:
            self._remind = now + max(self._sliding.every, SILENCE)
            mend = "; pass `replay` to play a recorded log" if self._idle > _IDLE_FILE else ""
            yield from self._results(
                self._sliding.blank(stale(f"no motion has come for {now - self._moved:.0f} s{mend}"))
            )

    def _follow(self) -> Iterator[Result | None]:
        sliding = self._sliding
        for samples, past in self._feed:
            # Samples that are only counted do not show a silence by their times.
            if self._options.rate and len(samples) and time.monotonic() - self._moved > SHORTEST_WINDOW:
                sliding.restart()
            self._idle, before = self._idle if past or not len(samples) else 0.0, sliding.latest
            # What an idle file holds is not the present sea.
            old = self._idle > _IDLE_FILE
            for slide in sliding.add(samples, past=past or old):
                self._moved = time.monotonic() if has_motion(samples) else self._moved
                yield from self._results(slide)
            if has_motion(samples) and sliding.latest != before and not math.isnan(sliding.latest):
                self._moved = time.monotonic() - (self._idle if old else 0)
                self._remind = self._moved + SILENCE
            if not past and not isinstance(self._feed, Replay):
                yield from self._silence()
            self._tell()
            yield None
        for slide in sliding.finish():
            yield from self._results(slide)

    def _run(self) -> Ticks:
        with self._resources:
            _rehearse(self.estimator)
            self._tell()
            given = False
            for tick in self._follow():
                given = given or tick is not None
                yield tick
        if not given and math.isnan(self._moved):
            raise InputError(f"{self.name}: {self._feed.link.lack}.")
        if not given:
            raise InputError(
                f"{self.name}: ended after {SHORTEST_WINDOW - self._sliding.wait:.3g} s, and a sea state needs five "
                "minutes. If it has no times of its own, pass `rate`."
            )

    def __next__(self) -> Result:
        return next(tick for tick in self.ticks if tick is not None)

    def close(self) -> None:
        self.ticks.close()
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@refuses_lists
def watch(
    source: PathLike,
    *,
    vessel: Vessel | PathLike | None = None,
    model: PathLike | None = None,
    window: float | str | None = None,
    every: float | str = 60,
    replay: float | None = None,
    baud: int | None = None,
    header: str | None = None,
    depth: float | None = None,
    position: Sequence[float] | str | None = None,
    roll_damping: float | None = None,
    heave: str | None = None,
    pitch: str | None = None,
    roll: str | None = None,
    angles: str | None = None,
    speed: float | str | None = None,
    rate: float | None = None,
    declination: float | None = None,
    columns: Mapping[str, str] | Sequence[str] = (),
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Watch:
    """An iterator of each `Result` from a stream. The first comes after five minutes of it.

    Args:
        source: `udp://[HOST]:PORT`, `tcp://HOST:PORT`, a serial port, a growing file, or "-" for standard input.
        window, every: The length of a window, by default 20 minutes, and the time between results: in s, or as "1min".
        replay: Plays a recorded log at this many times its pace, or at full speed if it is 0.
        baud, header: A serial port's bits a second; the titles of a stream of bare numbers, as in "time_s,heave_up_m".
        vessel, model: A vessel to fit by physics, or a trained model. The default is the work folder's newest model.
        depth, position, roll_damping: For the fit: in m; in m forward, to port and up; as a share of critical damping.
        heave, pitch, roll: Positive "up" or "down"; "bow-up" or "bow-down"; "starboard-down" or "port-down".
        angles, declination: "deg" or "rad", for angles that name no unit; degrees east, to make a heading true.
        speed, rate: In place of the log's: in m/s, or as "5kn"; in Hz.
        columns: Channels and their titles, as in `{"roll": "Phi [deg]"}`.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    name, step = str(source), parse_duration(every)
    if replay is not None and (not replay >= 0 or baud or header):
        raise InputError("Give `replay` a speed, such as 10, or 0 for the fastest. It takes no `baud` or `header`.")
    with ExitStack() as stack:
        # The source is opened first, so that what it sends while the estimator loads is kept.
        inbox = stack.enter_context(Inbox(open_source(name, baud=baud, now=time.time()))) if replay is None else None
        estimator, options, length = set_up(
            vessel=vessel, model=model, window=window, depth=depth, position=position, roll_damping=roll_damping,
            heave=heave, pitch=pitch, roll=roll, angles=angles, speed=speed, rate=rate, declination=declination,
            columns=columns, workdir=workdir, observer=observer,
        )  # fmt: skip
        if not 1 <= step < math.inf or length > _LONGEST_WINDOW:
            raise InputError("Give `every` of a second or more, and a `window` of a day at most, as in 1min and 20min.")
        reading = for_reading(options, moored=estimator.vessel.moored)
        feed = LiveFeed(inbox, reading, header) if inbox else Replay(Path(name), reading, replay or 0)
        return Watch(
            name_of(source), feed, estimator, options, length, step, silent_for=inbox.source.age if inbox else 0.0,
            observer=observer, resources=stack.pop_all(),
        )  # fmt: skip
