"""What a sensor reads that is away from the vessel's origin, or mounted turned."""

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS, ROWS
from seastate_core.vessels.vessel import Vessel
from seastate_kernels.jit import Array


def mounting_matrix(vessel: Vessel, motions: tuple[str, ...]) -> Array | None:
    """The matrix that takes the vessel's small motions to the sensor's, both in `ROWS`. None if they are equal.

    Translations stay in the vessel's axes, as a motion sensor gives heave along the vertical.
    """
    position, rotation = vessel.sensor.offset, vessel.sensor.rotation
    if not any(position) and not any(rotation):
        return None
    from scipy.spatial.transform import Rotation

    matrix = np.eye(6)
    matrix[:3, 3:] = np.cross(np.eye(3), position).T
    matrix[3:, 3:] = Rotation.from_euler("xyz", rotation, degrees=True).as_matrix().T.round(12)
    has = np.isin(ALL_MOTIONS, motions)
    # Yaw may be missing: it is small in waves, and reaches roll and pitch only through a tilted mounting.
    if lacking := [
        name for name in ("roll", "pitch") if name not in motions and matrix[has, ALL_MOTIONS.index(name)].any()
    ]:
        raise InputError(f"{vessel.name}: moving or turning the sensor needs {' and '.join(lacking)} in the table.")
    order = [ALL_MOTIONS.index(name) for name in ROWS]
    return np.asarray((matrix * np.outer(has, has))[np.ix_(order, order)], np.float32)
