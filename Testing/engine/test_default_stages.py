"""Stages of the default method whose effect is too small to show on a ball."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage as ndi

import lesion_self_train as lst
from lesion_self_train.image.grid import TOUCHING, Grid, occupied_boxes
from lesion_self_train.impst.findings import rejected
from lesion_self_train.impst.opinion import first_look
from lesion_self_train.impst.organ import Organ

from .shapes import SHAPE, ball, box, image, scan, strokes

GRID = Grid(SHAPE, np.eye(4))


def test_air_beside_a_lesion_is_hidden_from_the_network():
    tissue = np.indices(SHAPE)[2] < 38
    values = image(scan(tissue * (2 + ball()), noise=0.03))
    patch, _ = first_look(*lst.Segmenter(values, image(box())).prepared(image(strokes() * tissue)))
    host, lesion = np.median(patch.grey), np.median(patch.grey[patch.lesion > 0])
    assert host - patch.grey.min() < 0.5 * (lesion - host)


def test_the_organ_holds_its_cavity_and_not_the_scalp():
    brain, ventricle, lesion = ball(radius=17), ball(radius=6), ball((24, 28, 43), 2)
    contrast = np.where(brain & ~ventricle, lesion, -2).astype(np.float32)
    contrast[ball(radius=24) & ~ball(radius=22)] = 0
    organ = Organ.around(lesion, contrast, GRID)
    inside = ndi.zoom(organ.depth, np.divide(SHAPE, organ.depth.shape), order=1) > 0
    assert inside[ball(radius=13)].all()
    assert not inside[~ball(radius=21)].any()


def test_a_doubtful_finding_counts_only_among_many_clear_ones():
    centres = [(z, y, x) for z in (10, 36) for y in (10, 28, 46) for x in (10, 32, 54)]
    marked, *others, doubtful = (ball(centre, 3) for centre in centres)
    others = np.any(others, axis=0)

    def is_rejected(opinion_of_others):
        found = marked | others | doubtful
        opinion = np.select([marked, others, doubtful], [8, opinion_of_others, 4], -8).astype(np.float32)
        standing = np.where(opinion == 8, 1, 0.3 * found).astype(np.float32)
        return rejected(found, opinion, standing, marked, GRID)[doubtful].all()

    assert is_rejected(1)
    assert not is_rejected(8)


@settings(max_examples=10)
@given(st.lists(st.tuples(*[st.integers(0, 196)] * 3), min_size=1, max_size=6))
def test_blocks_hold_every_voxel_once_and_cut_no_lesion(corners):
    mask = np.zeros((200, 200, 200), bool)
    for corner in [(0, 0, 0), (196, 196, 196), *corners]:
        mask[*map(slice, corner, np.add(corner, 4))] = True
    blocks = [mask[each] for each in occupied_boxes(mask)]
    assert sum(block.sum() for block in blocks) == mask.sum()
    assert sum(ndi.label(block, TOUCHING)[1] for block in blocks) == ndi.label(mask, TOUCHING)[1]
    assert sum(block.size for block in blocks) < mask.size / 2
