"""Set stock widgets to a state, touching only what differs."""

from collections.abc import Collection, Sequence

import qt
import slicer

NODE_CHANGED = "currentNodeChanged(vtkMRMLNode*)"


def fill(comboBox: qt.QComboBox, items: Sequence[tuple[str, str]]) -> None:
    """Each item is its data and its text."""
    if [(comboBox.itemData(index), comboBox.itemText(index)) for index in range(comboBox.count)] != list(items):
        comboBox.clear()
        for key, text in items:
            comboBox.addItem(text, key)


def tickNodes(selector: slicer.qMRMLCheckableNodeComboBox, nodes: Collection[slicer.vtkMRMLNode]) -> None:
    for node in map(selector.nodeFromIndex, range(selector.nodeCount())):
        selector.setCheckState(node, checkState(node in nodes))


def checkState(checked: bool) -> qt.Qt.CheckState:
    return qt.Qt.Checked if checked else qt.Qt.Unchecked
