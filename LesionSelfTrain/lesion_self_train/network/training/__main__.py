"""Train a stock network on synthetic images. Run the same command again to resume it."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from ...atomic import replacing
from ..stock import ALL_LESIONS, LESION_2D, LESION_3D, read_weights, write_weights
from . import all_lesions, one_lesion
from .trainer import Batch, Trainer, best_device, random_weights

TASKS = {
    stock.name: (stock, task)
    for stock, task in ((LESION_2D, one_lesion), (LESION_3D, one_lesion), (ALL_LESIONS, all_lesions))
}
_BATCHES_AT_ONCE = 12  # drawing many images together keeps a GPU busy
_SECONDS_BETWEEN_CHECKPOINTS = 30


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=TASKS)
    parser.add_argument("folder", type=Path, help="receives NETWORK.npz and the checkpoint")
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="shorten the schedule to end by then")
    parser.add_argument("--batch", type=int, default=48)
    parser.add_argument("--reuse", type=int, default=4, help="how often each image is shown, mirrored at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="weights to start from, rather than random ones")
    options = parser.parse_args(argv)
    stock, task = TASKS[options.network]
    device, checkpoint = best_device(), options.folder / f"{stock.name}.checkpoint"
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    trainer = Trainer(stock.unet, read_weights(options.start) if options.start else random_weights(stock.unet), device)
    step, spent = 0, 0.0
    if checkpoint.exists():
        weights, states, step, spent = torch.load(checkpoint, device, weights_only=True)
        trainer = Trainer(stock.unet, weights, device)
        for optimiser, state in zip(trainer.optimisers, states, strict=True):
            optimiser.load_state_dict(state)
    start = saved = time.monotonic()

    def done() -> float:
        return float(max(step / options.steps, (spent + time.monotonic() - start) / (60 * options.minutes)))

    while done() < 1:
        torch.manual_seed(options.seed << 32 | step)  # so a resumed run draws what an unbroken one would
        pool = task.examples(_BATCHES_AT_ONCE * options.batch, (stock.side,) * stock.unet.dimensions, device)
        order = torch.cat([torch.randperm(len(pool["truth"]), device=device) for _ in range(options.reuse)])
        losses = []
        for chosen in order.split(options.batch)[: min(len(order) // options.batch, options.steps - step)]:
            batch = _mirrored({name: values[chosen] for name, values in pool.items()}, stock.unet.dimensions)
            loss = task.loss(trainer.predict, batch)
            trainer.step(loss, step, min(done(), 1))
            losses.append(loss.detach())
            step += 1
        if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS or done() >= 1:
            saved = time.monotonic()
            print(f"{stock.name}: step {step}, {min(done(), 1):.0%}, loss {torch.stack(losses).mean():.3f}", flush=True)
            states = [optimiser.state_dict() for optimiser in trainer.optimisers]
            with replacing(options.folder / f"{stock.name}.npz") as partial:
                write_weights(partial, trainer.numpy_weights())
            with replacing(checkpoint) as partial:  # last, so that a finished checkpoint always has its weights
                torch.save((trainer.weights, states, step, spent + saved - start), partial)


def _mirrored(batch: Batch, dimensions: int) -> Batch:
    """Flipped at random, but never upside down, since ultrasound comes from above."""
    axes = [axis for axis in range(-dimensions, 0) if axis != -2 and torch.rand(()) < 0.5]
    return {name: values.flip(axes) if values.ndim > dimensions else values for name, values in batch.items()}


if __name__ == "__main__":
    main()
