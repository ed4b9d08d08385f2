"""Slicer saves a subject hierarchy item even for a node that is not saved, such as the preview's."""

import slicer
import vtk

PREVIEW_NAME, PROBABILITY_NAME = "Lesion preview", "Lesion probability"


def dropLeftovers(scene: slicer.vtkMRMLScene) -> None:
    hierarchy, items = slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy(scene), vtk.vtkIdList()
    if hierarchy is None:
        return
    for name in (PREVIEW_NAME, PROBABILITY_NAME):
        hierarchy.GetItemsByName(name, items)
        for item in map(items.GetId, range(items.GetNumberOfIds())):
            if hierarchy.GetItemDataNode(item) is None and not hierarchy.GetItemLevel(item):  # a folder has a level
                hierarchy.RemoveItem(item)
