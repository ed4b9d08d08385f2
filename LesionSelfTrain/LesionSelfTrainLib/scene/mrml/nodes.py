"""Find, remove and keep state in MRML nodes."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import slicer
import vtk


def nodesOf(scene: slicer.vtkMRMLScene, className: str) -> list[slicer.vtkMRMLNode]:
    return [scene.GetNthNodeByClass(index, className) for index in range(scene.GetNumberOfNodesByClass(className))]


def singleton(scene: slicer.vtkMRMLScene, className: str, tag: str) -> slicer.vtkMRMLNode:
    node = scene.GetSingletonNode(tag, className)
    if node is None:
        node = getattr(slicer, className)()
        node.SetName(tag)
        node.SetSingletonTag(tag)
        scene.AddNode(node)
    return node


def inScene(node: slicer.vtkMRMLNode | None) -> bool:
    return node is not None and node.GetScene() is not None and node.GetScene().IsNodePresent(node) > 0


def remove(node: slicer.vtkMRMLNode | None) -> None:
    """Take the node out of its scene with its display and storage nodes, if it is still there."""
    if node is None or not inScene(node):
        return
    displays = range(node.GetNumberOfDisplayNodes() if node.IsA("vtkMRMLDisplayableNode") else 0)
    parts = [node.GetNthDisplayNode(index) for index in displays]
    if node.IsA("vtkMRMLStorableNode"):
        parts.append(node.GetStorageNode())
    node.GetScene().RemoveNode(node)
    for part in parts:
        remove(part)


def cachedOn[Kind](owner: vtk.vtkObject, key: Hashable, make: Callable[[], Kind]) -> Kind:
    """One value for each VTK object, which lasts as long as the object does and the key stays the same."""
    if getattr(owner, "lesionSelfTrainCache", (None,))[0] != key:
        owner.lesionSelfTrainCache = key, make()
    value: Kind = owner.lesionSelfTrainCache[1]
    return value


@dataclass
class Stored:
    """State that is saved with the scene. Subclasses declare it with `Value`, `Reference` and `References`."""

    node: slicer.vtkMRMLScriptedModuleNode


class _Entry:
    """The scene stores it under the attribute's name, unless it is given another."""

    def __init__(self, name: str = "") -> None:
        self.name = name

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name


class Value[Kind](_Entry):
    """A parameter, written as JSON so that it reads the same in every locale."""

    def __init__(self, default: Kind, name: str = "") -> None:
        super().__init__(name)
        self._default = json.dumps(default)

    def __get__(self, stored: Stored, owner: type) -> Kind:
        value: Kind = json.loads(stored.node.GetParameter(self.name) or self._default)
        return value

    def __set__(self, stored: Stored, value: Kind) -> None:
        stored.node.SetParameter(self.name, json.dumps(value))


class Reference(_Entry):
    """Another node, or `None`."""

    def __get__(self, stored: Stored, owner: type) -> Any:
        return stored.node.GetNodeReference(self.name)

    def __set__(self, stored: Stored, node: slicer.vtkMRMLNode | None) -> None:
        stored.node.SetNodeReferenceID(self.name, node and node.GetID())


class References(_Entry):
    """Other nodes, in order."""

    def __get__(self, stored: Stored, owner: type) -> tuple[Any, ...]:
        count = stored.node.GetNumberOfNodeReferences(self.name)
        return tuple(filter(None, (stored.node.GetNthNodeReference(self.name, index) for index in range(count))))

    def __set__(self, stored: Stored, nodes: tuple[Any, ...]) -> None:
        stored.node.RemoveNodeReferenceIDs(self.name)
        for node in nodes:
            stored.node.AddNodeReferenceID(self.name, node.GetID())
