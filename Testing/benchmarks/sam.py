"""One click on 2D cases, on one thread, beside SAM 2.1 tiny. Needs transformers, torch and torchvision.

python Testing/benchmarks/sam.py CASES/skin CASES/breast-ultrasound ...
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import SimpleITK as sitk
import torch
from timing import best_seconds, report
from transformers import Sam2Model, Sam2Processor

import lesion_self_train as lst
from lesion_self_train.files.cohort import list_cases
from lesion_self_train.image.inputs import channels_of

MODEL = "facebook/sam2.1-hiera-tiny"


def ours(case):
    return sitk.GetArrayFromImage(lst.segment(case.images, case.seeds, threads=1).mask) > 0


@torch.inference_mode()
def sam(case, model, processor):
    """The mask that SAM itself rates best, from the middle of the dab."""
    channels = np.stack([channel.array[0] for channel in channels_of(case.images[0])], axis=-1, dtype=np.float32)
    picture = np.broadcast_to(255 * (channels - channels.min()) / np.ptp(channels), (*channels.shape[:2], 3))
    point = np.argwhere(channels_of(case.seeds)[0].array[0] == 1).mean(axis=0)[::-1].tolist()
    inputs = processor(picture.astype(np.uint8), input_points=[[[point]]], input_labels=[[[1]]], return_tensors="pt")
    outputs = model(**inputs)
    masks = processor.post_process_masks(outputs.pred_masks, inputs["original_sizes"])[0][0]
    return masks[outputs.iou_scores.argmax()].numpy()


def seconds_and_dice(tool, case, *arguments):
    masks, truth = [], sitk.GetArrayFromImage(case.truth) > 0
    (seconds,) = best_seconds(lambda: masks.append(tool(case, *arguments)), repeats=1)
    return seconds, 2 * (masks[0] & truth).sum() / (masks[0].sum() + truth.sum())


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--most", type=int, default=9, help="cases to take from each folder")
    options = parser.parse_args()
    torch.set_num_threads(1)
    peer = Sam2Model.from_pretrained(MODEL), Sam2Processor.from_pretrained(MODEL)
    for folder in options.folders:
        cases = [files.read() for files in list_cases(folder, "click-no-box", without=["roi"])[1::2][: options.most]]
        found = np.array([[seconds_and_dice(ours, case), seconds_and_dice(sam, case, *peer)] for case in cases])
        (mine, theirs), dice = np.median(found[..., 0], axis=0), found[..., 1].mean(axis=0)
        report(f"one click, {folder.name}, Dice {dice[0]:.2f}", mine, f"SAM, Dice {dice[1]:.2f}", theirs)
