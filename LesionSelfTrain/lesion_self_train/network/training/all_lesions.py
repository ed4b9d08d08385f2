"""Training examples for finding every lesion: a slice of an organ, with two neighbours on either side."""

import torch
from torch import Tensor

from ..inputs import search_inputs
from .canvas import Canvas
from .organs import brain, soft_tissue
from .trainer import Batch, Predict, segmentation_loss

_PLANES = 7
_SHARES = ((brain, 0.62), (soft_tissue, 0.38))


def examples(count: int, shape: tuple[int, ...], device: torch.device) -> Batch:
    parts = []
    for organ, share in _SHARES:
        c = Canvas(max(1, round(share * count)), (_PLANES, *shape), device)
        thick, pixel = c.chance(0.4), c.log_uniform(0.065, 0.125)
        gap = torch.where(thick, c.uniform(0.1, 0.27), c.uniform(0.1, 0.2))  # a thick slice spans three planes
        c.place([c.uniform(0, 0) + (size - 1) / 2 for size in c.shape], [1 / gap, 1 / pixel, 1 / pixel])
        # Lesions that were marked on thick slices, or on their rims, are fainter than others are inside.
        brightness = torch.where(thick, c.uniform(1, 2.2), c.either(0.75, 1.0, c.uniform(1, 1.7)))
        image, lesion, depth, clutter = organ(c, brightness)
        spread, grain = c.uniform(0.1, 0.9), c.uniform(0, 0.8)
        noise = c.blurred(c.noise(), [0 * grain, grain, grain])
        deviation = c.log_uniform(0.025, 0.26) * (1.2 - clutter)
        noise = noise / noise.std(c.space, keepdim=True) * deviation
        image = c.blurred(image, [0.6 * spread * pixel / gap * ~thick, spread, spread]) + noise
        edges = image - c.blurred(image, [0 * spread, 1 + spread, 1 + spread])
        image = image + c.chance(0.4) * c.uniform(0, 0.9) * edges  # scanners sharpen their slices
        # The marked lesions give the scale only roughly, and the coil shades it.
        gain, offset = c.normal(0.15).exp(), c.normal(0.08)
        image = image * gain + offset + c.uniform(0, 0.12) * c.field(4)
        clutter = (clutter + 0.7 * deviation) * gain + offset + c.normal(0.05)
        depth = (depth + c.uniform(0, 0.4) * c.field(1.5) + c.either(0.88, c.normal(0.25), c.uniform(0, 3))) / pixel
        slices = torch.where(thick, _thick(image), image[:, [0, 2, 3, 4, 6]])
        slices = torch.where(c.chance(0.06), slices[:, 2:3], slices)
        lesion = c.blurred(lesion, [0 * spread, spread / 2, spread / 2])
        truth = torch.where(thick, _thick(lesion)[:, 2:3], lesion[:, 3:4])[:, 0] > 0.38 / brightness[:, 0] ** 0.5
        parts.append({"slices": slices, "depth": depth[:, 3], "clutter": clutter[:, 0], "truth": truth.float()})
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def _thick(planes: Tensor) -> Tensor:
    before, middle, after = (planes[:, part].mean(1) for part in (slice(2), slice(2, 5), slice(5, 7)))
    return torch.stack([before, before, middle, after, after], 1)


def loss(predict: Predict, batch: Batch) -> Tensor:
    """Dice on each slice makes small lesions count, and Dice on the whole batch the false findings in empty slices."""
    inputs = search_inputs(batch["slices"], batch["depth"], batch["clutter"], torch)
    logit, truth = predict(inputs), batch["truth"]
    return segmentation_loss(logit, truth) + segmentation_loss(logit[None], truth[None])
