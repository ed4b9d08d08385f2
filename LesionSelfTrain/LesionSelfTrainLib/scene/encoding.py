"""Outlines and annotations as JSON values, for a saved scene and for the worklist's unfinished patients."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from lesion_self_train.image.grid import Grid
from lesion_self_train.image.volume import Volume

from .annotations import Annotations, Lesion
from .mrml.rois import Roi
from .mrml.segments import Segment
from .outline import Outline
from .prompt import PromptKey

type Json = Any


def outlineToJson(outline: Outline | None) -> Json:
    return outline and {
        "masks": {label: _volumeToJson(mask) for label, mask in outline.masks.items()},
        "given": outline.first.isGiven,
        "seeds": _volumeToJson(outline.seeds),
        "setting": outline.key.setting,
        "threshold": outline.key.threshold,
        "first": None if outline.first is outline or outline.first.isGiven else outlineToJson(outline.first),
    }


def outlineFromJson(stored: Json, imagesKey: Hashable) -> Outline | None:
    """The outline belongs to the images as they are now."""
    if stored is None:
        return None
    masks = {int(label): _volumeFromJson(mask, bool) for label, mask in stored["masks"].items()}
    if stored["given"]:
        return Outline(masks)
    key = PromptKey(imagesKey, stored["setting"], json.dumps(stored["seeds"]), threshold=stored["threshold"])
    first = outlineFromJson(stored.get("first"), imagesKey)  # another threshold starts from it again
    return Outline(masks, key, _volumeFromJson(stored["seeds"], np.uint8), first)


def roiFromJson(stored: Json) -> Roi | None:
    return Roi(*map(tuple, stored)) if stored else None


def annotationsToJson(annotations: Annotations) -> Json:
    lesions = annotations.lesions
    seeds = {segment.digest: segment for lesion in lesions.values() for segment in lesion.seeds.values()}
    return {
        "lesions": {
            key: {
                "segment": _segmentToJson(lesion.segment),
                "tissues": _segmentsToJson(lesion.tissues),
                "seeds": {label: segment.digest for label, segment in lesion.seeds.items()},
                "roi": lesion.roi,
            }
            for key, lesion in lesions.items()
        },
        "archive": _segmentsToJson(seeds),
        "seeds": _segmentsToJson(annotations.seeds),
        "roi": annotations.roi,
        "threshold": annotations.threshold,
        "outline": outlineToJson(annotations.outline),
        "editing": annotations.editing,
    }


def annotationsFromJson(stored: Json, imagesKey: Hashable) -> Annotations:
    archive = _segmentsFromJson(stored["archive"])
    lesions = {
        key: Lesion(
            _segmentFromJson(lesion["segment"]),
            _segmentsFromJson(lesion["tissues"]),
            {int(label): archive[digest] for label, digest in lesion["seeds"].items()},
            roiFromJson(lesion["roi"]),
        )
        for key, lesion in stored["lesions"].items()
    }
    seeds = {int(label): segment for label, segment in _segmentsFromJson(stored["seeds"]).items()}
    outline = outlineFromJson(stored["outline"], imagesKey)
    return Annotations(lesions, seeds, roiFromJson(stored["roi"]), stored["threshold"], outline, stored["editing"])


def _segmentsToJson[Key](segments: Mapping[Key, Segment]) -> Json:
    return {key: _segmentToJson(segment) for key, segment in segments.items()}


def _segmentsFromJson(stored: Json) -> dict[str, Segment]:
    return {key: _segmentFromJson(segment) for key, segment in stored.items()}


def _segmentToJson(segment: Segment) -> Json:
    return {"name": segment.name, "colour": segment.colour, "mask": _volumeToJson(segment.mask), "tags": segment.tags}


def _segmentFromJson(stored: Json) -> Segment:
    return Segment(stored["name"], tuple(stored["colour"]), _volumeFromJson(stored["mask"], bool), stored["tags"])


def _volumeToJson(volume: Volume | None) -> Json:
    if volume is None:
        return None
    voxels = b64encode(zlib.compress(volume.array.astype(np.uint8).tobytes(), 1)).decode()
    return {"shape": volume.grid.shape, "toWorld": volume.grid.to_world.tolist(), "voxels": voxels}


def _volumeFromJson(stored: Json, dtype: type) -> Volume | None:
    if stored is None:
        return None
    array = np.frombuffer(zlib.decompress(b64decode(stored["voxels"])), np.uint8).reshape(stored["shape"])
    return Volume(array.astype(dtype), Grid(array.shape, np.array(stored["toWorld"])))
