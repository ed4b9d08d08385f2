"""Make a later exam from an earlier one, with a known change in the lesion."""

import numpy as np
from scipy import ndimage as ndi
from scipy.spatial.transform import Rotation

from lesion_self_train.image.grid import Grid
from lesion_self_train.image.inputs import channels_of
from lesion_self_train.image.volume import Volume


def later_exam(images, truth, share, seed, noise=0.02, uneven=0.0):
    """The images and the true mask after the lesion's volume, or area, has been multiplied by `share`.

    The tissue around it gives way. The patient lies turned by up to 6 degrees, shifted by up to 5 % of the image and
    slightly bent, the scanner's origin is up to 200 mm elsewhere, its gain differs by up to 30 %, and there is fresh
    noise of that share of the range. An `uneven` change lengthens or shortens the lesion's radius by up to that share,
    depending on the direction, so only the returned mask tells its size.
    """
    random, truth = np.random.default_rng(seed), Volume.of(truth)
    grid, deep = truth.grid, np.greater(truth.grid.shape, 1)
    size = np.multiply(grid.shape, grid.spacing)
    lesion = np.argwhere(truth.array) * grid.spacing
    centre = lesion.mean(axis=0)
    turn = Rotation.from_rotvec(random.uniform(-6, 6, 3) * ([1, 0.3, 0.3] if deep.all() else ~deep), degrees=True)
    points = np.indices(grid.shape, np.float32).reshape(3, -1).T * grid.spacing.astype(np.float32)
    points = turn.apply(points - centre) + random.uniform(-0.05, 0.05, 3) * size * deep
    bend = random.uniform(-0.02, 0.02, 3) * size * deep  # a shear, which keeps volumes
    points[:, 1] += bend[1] * np.sin(2 * np.pi * points[:, 2] / size[2])
    reach, scale = np.linalg.norm(lesion - centre, axis=1).max() + grid.spacing.min(), share ** (1 / deep.sum())
    radius = np.linalg.norm(points, axis=1, keepdims=True) + 1e-6
    if uneven:
        scale = scale * (
            1 + uneven * np.sin(points / radius @ (1.5 * random.normal(size=(3, 1))) + random.uniform(0, 6))
        )
    still = 2 * reach * np.max(scale, initial=1)
    beyond = reach + (radius - reach * scale) * (still - reach) / (still - reach * scale)
    points *= np.select([radius < reach * scale, radius < still], [radius / scale, beyond], radius) / radius
    indices = ((points + centre) / grid.spacing).T
    to_world = grid.to_world.copy()
    to_world[:3, 3] += random.uniform(-200, 200, 3) * deep[::-1]

    def seen(array, order):
        return ndi.map_coordinates(array.astype(np.float32), indices, order=order, mode="nearest").reshape(grid.shape)

    later, gain = [], random.uniform(0.7, 1.3)
    for channel in channels_of(images):
        spread = noise * np.ptp(np.percentile(channel.array, [1, 99]))
        later.append(gain * (seen(channel.array, 1) + spread * random.standard_normal(grid.shape, np.float32)))
    later_grid = Grid(grid.shape, to_world)
    return [Volume(array, later_grid) for array in later], Volume(seen(truth.array, 0) > 0, later_grid)
