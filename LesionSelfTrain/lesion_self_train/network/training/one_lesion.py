"""Training examples of one lesion, and the two looks that the network takes at each."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from ...logistic import hinge_terms, logistic_weights
from ..inputs import Patch, network_inputs
from .canvas import Canvas
from .prompts import correction, roi_around, rough_mask, strokes
from .radiology import radiology
from .scanner import Scanner
from .shapes import Scene
from .skin import skin
from .trainer import Batch, Predict, segmentation_loss
from .ultrasound import ultrasound

_SHARES = {2: ((radiology, 0.55), (ultrasound, 0.27), (skin, 0.18)), 3: ((radiology, 1.0),)}
_CLASSIFIED = 3000  # voxels


def examples(count: int, shape: tuple[int, ...], device: torch.device) -> Batch:
    parts = [_examples(Canvas(max(1, int(share * count)), shape, device), draw) for draw, share in _SHARES[len(shape)]]
    batch = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
    usable = batch["truth"].flatten(1).amax(1) > 0.6
    return {name: values[usable] for name, values in batch.items()}


def _examples(c: Canvas, draw: Callable[[Canvas], Scene]) -> Batch:
    side, flat = c.shape[0], len(c.shape) == 2
    # Over a third of the crops are far too large or too small, as they are on the way from a click to the lesion.
    framed = c.chance(0.62)
    size = torch.where(framed, c.log_uniform(0.4, 0.72), c.log_uniform(0.05 if flat else 0.1, 1.5))
    radii = [size * c.normal(0.11).exp() for _ in c.axes]
    radii[0] = radii[0] * c.either(0 if flat else 0.06, c.log_uniform(1, 4), 1)  # a thin stack
    room = [torch.where(framed, (0.85 - radius).clip(min=0.05) * 0.65, radius.clip(0.2, 0.7)) for radius in radii]
    c.place([(1 + c.uniform(-1, 1) * free) * side / 2 - 0.5 for free in room], [radius * side / 2 for radius in radii])
    scene = draw(c)

    across = c.log_uniform(4, 110 if not flat else 130) if draw is radiology else c.log_uniform(35, 350)
    across = across.clip(min=7 if flat else 4)
    voxel = [2 * scale / across * c.normal(0.08).exp() for scale in c.scale]
    if not flat:
        voxel[0] = (voxel[0] * c.either(0.5, 1, c.log_uniform(1, 5))).minimum(1.3 * c.scale[0])
    scanner, spread = Scanner(c, voxel), c.uniform(0, 0.95)
    grey = scanner.image(scene.image, c.log_uniform(0.008, 0.3 if draw is radiology else 0.08), spread)
    other = c.normal() * scene.lesion * (1 + 0.4 * c.field(0.4)) + c.normal() * scene.image
    other = scanner.image(other + c.log_uniform(0.15, 1) * c.fractal(0.8), c.log_uniform(0.02, 0.3), spread)

    sigmas = [scene.smoothing * scale + scene.generosity * voxel[-1] for scale in c.scale]
    truth = scanner.mask(c.blurred(scene.lesion, sigmas), 0.5 - 0.3 * scene.generosity)
    voxels = torch.stack(voxel, 1).flatten(1)
    has_roi = c.chance(torch.where(framed, 0.5, 0.1)) & (size < 0.9)
    lesion, background = strokes(truth > 0.5, voxels, c.chance(torch.where(framed, 0.25, 0.55)))
    roi_alone = has_roi & framed & c.chance(0.3)
    return {
        "grey": _displayed(c, grey),
        "other": other * c.chance(0.3),
        "truth": truth,
        "lesion": lesion & ~roi_alone,
        "background": background & ~(roi_alone & c.chance(0.85)),
        "roi": has_roi * (2.0 * roi_around(c, truth > 0.5) - 1),
        "voxel": voxels,
    }


def _displayed(c: Canvas, grey: Tensor) -> Tensor:
    """Windowed, and with a gamma."""
    low, high = grey.amin(c.space, keepdim=True), grey.amax(c.space, keepdim=True)
    cut = (high - low).clip(max=1)
    low, high = low + cut * c.either(0.2, c.uniform(0, 0.2), 0), high - cut * c.either(0.2, c.uniform(0, 0.35), 0)
    grey = (grey - low) / (high - low + 1e-6)
    return grey.clip(0, 1) ** c.either(0.5, 1, c.log_uniform(0.65, 1.5))


def loss(predict: Predict, batch: Batch, criterion: Callable[[Tensor, Tensor], Tensor] = segmentation_loss) -> Tensor:
    """First from the prompts alone; then with the classifier, and often an outline to correct or refine."""
    truth, nothing = batch["truth"], torch.zeros_like(batch["truth"])
    lesion, background, voxel = batch["lesion"], batch["background"], batch["voxel"]
    patch = Patch(batch["grey"], lesion.float(), background.float(), batch["roi"], nothing, nothing, voxel)
    first = predict(network_inputs(patch, torch))
    with torch.no_grad():
        c = Canvas(len(truth), truth.shape[1:], truth.device)
        task, true = c.uniform(), truth > 0.5
        correcting, refining = task < 0.42, task > 0.88
        outline = torch.where(refining | c.chance(0.1), rough_mask(c, true), first > c.normal(0.7))
        outline = torch.where(refining, outline, (outline | lesion) & ~background)
        dab = correction(true, outline, voxel) & correcting
        unseeded = refining & c.chance(0.85)
        patch = replace(
            patch,
            lesion=((lesion | dab & true) & ~unseeded).float(),
            background=((background | dab & ~true) & ~unseeded).float(),
            roi=patch.roi * ~unseeded,
            previous=(2.0 * outline - 1) * (correcting | refining),
            classifier=_classifier_logit(c, batch, first.sigmoid())
            * c.chance(torch.where(task < 0.42, 0.4, 0.95))
            * ~refining,
        )
    return criterion(first, truth) + criterion(predict(network_inputs(patch, torch)), truth)


def _classifier_logit(c: Canvas, batch: Batch, opinion: Tensor) -> Tensor:
    """The engine's self-training in short: a fit to the network's sure voxels, and one to those where both agree."""
    grey = batch["grey"]
    window = [torch.full((c.count,), 1.4, device=c.device)] * len(c.shape)
    near = c.blurred(opinion, [size * c.shape[0] / 16 for size in window])
    sure = [(opinion > 0.8).float(), (opinion < 0.2) * (3 * near + 0.02).clip(max=1)]
    inside, outside = (
        (grey * part).sum(c.space, keepdim=True) / (part.sum(c.space, keepdim=True) + 1e-3) for part in sure
    )
    contrast = ((grey - outside) * (inside - outside) / ((inside - outside) ** 2 + 0.03**2)).clip(-3, 4)
    deviation = (c.blurred(grey**2, window) - c.blurred(grey, window) ** 2).clip(min=0).sqrt()
    others = [x - x.mean(c.space, keepdim=True) for x in (batch["other"], deviation)]
    others = [
        x / (x.std(c.space, keepdim=True) + 1e-4) * weight
        for x, weight in zip(others, (1, c.uniform(0, 0.3)), strict=True)
    ]
    terms = torch.stack([*hinge_terms(contrast, torch), *others], 1).flatten(2)
    sample = torch.randperm(terms.shape[2], device=c.device)[:_CLASSIFIED]
    rows, (lesion, background) = terms[..., sample], (part.flatten(1)[:, None, sample] for part in sure)
    ridge = c.log_uniform(0.002, 0.02).reshape(-1, 1, 1)
    logit = logistic_weights(rows, lesion, background, ridge, torch) @ rows
    bound = c.uniform(-3, 1.5).reshape(-1, 1, 1)
    weights = logistic_weights(rows, lesion * (logit > bound), background * (logit < -bound), ridge, torch)
    return (weights @ terms).reshape(grey.shape).nan_to_num()
