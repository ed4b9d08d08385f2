"""Open the panel, and read what it shows."""

from user import (
    open_panel,
    voxels,
)


def preview_of(panel, patient):
    return voxels(panel.preview.overlay.segmentation, "1", patient.volume)


def cells(table, row=0):
    return {table.GetColumnName(column): table.GetCellText(row, column) for column in range(table.GetNumberOfColumns())}


def overview(panel):
    table = panel.ui.lesionTable
    return [[table.item(row, column).text() for column in range(table.columnCount)] for row in range(table.rowCount)]


def expand(panel, name):
    """Open this section alone."""
    for section in panel.widget.findChildren("ctkCollapsibleButton"):
        section.collapsed = section.objectName != name


def open_on(patient):
    patient.show()
    return open_panel()
