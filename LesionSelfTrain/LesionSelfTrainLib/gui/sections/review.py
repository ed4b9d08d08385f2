"""The table of accepted lesions, and what can be done to each."""

from collections.abc import Sequence
from functools import partial

import qt
from slicer.i18n import tr as _

from lesion_self_train import InputError

from ...scene import lesions
from ...scene.case import Case
from ...scene.masks import refine
from ...scene.mrml.geometry import worldPosition
from ..install import ensurePackages
from ..views import jumpTo
from . import Section

_ROWS = 6  # in view


class ReviewSection(Section):
    def connect(self) -> None:
        ui, panel, table = self.ui, self.panel, self.ui.lesionTable
        self._ids: list[str] = []  # of the rows
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().lineSpacing() + 6)
        table.horizontalHeader().highlightSections = False
        table.setFixedHeight((_ROWS + 1) * table.verticalHeader().defaultSectionSize + 4 * table.frameWidth)
        panel.on(table, "itemSelectionChanged()", self._jump)
        panel.on(table, "cellClicked(int,int)", lambda row, column: self._jump())
        panel.on(table, "cellChanged(int,int)", self._rename)
        panel.command(ui.nextLesionButton, partial(self.step, 1), "J")
        panel.command(ui.previousLesionButton, partial(self.step, -1), "Shift+J")
        panel.command(ui.editButton, self._edit, "C")
        panel.command(ui.refineButton, self._refine, "I")
        panel.command(ui.renameButton, lambda: table.editItem(table.item(self._ids.index(self._one()), 0)), "F2")
        panel.command(ui.splitButton, self._split, "Shift+M")
        panel.command(ui.mergeButton, self._merge, "M")
        panel.command(ui.deleteButton, self._delete, "D")

    def show(self, case: Case | None) -> None:
        ui, offer = self.ui, self.panel.offer
        self._fill()
        for button in (ui.nextLesionButton, ui.previousLesionButton):
            offer(button, self._checkAny)
        for button in (ui.renameButton, ui.splitButton):
            offer(button, self._one)
        offer(ui.deleteButton, self.selected)
        offer(ui.refineButton, self.selected)
        offer(ui.mergeButton, self._toMerge)
        offer(ui.editButton, self._toEdit)
        if case:
            case.highlight(self._selection())

    def step(self, offset: int) -> None:
        """Select the lesion that many rows on, and jump to it."""
        self._fill()
        self._checkAny()
        rows = [self._ids.index(key) for key in self._selection()] or [-1 if offset > 0 else 0]
        self._select([self._ids[(rows[0] + offset) % len(self._ids)]])
        self._jump()

    def select(self, keys: Sequence[str]) -> None:
        self._fill()
        self._select(keys)
        self._jump()

    def selected(self) -> list[str]:
        if not self._selection():
            raise InputError(_("No lesion is selected; click its row in the table."))
        return self._selection()

    def _selection(self) -> list[str]:
        rows = sorted(index.row() for index in self.ui.lesionTable.selectionModel().selectedRows())
        keys = (self._ids[row] for row in rows if row < len(self._ids))  # further rows are lesions that are gone
        return [key for key in keys if key in self.workspace.annotations.lesions]

    def _one(self) -> str:
        """The selected lesion, or the only one."""
        if len(self._ids) == 1:
            return self._ids[0]
        if len(self.selected()) > 1:
            raise InputError(_("Several lesions are selected; select one."))
        return self.selected()[0]

    def _checkAny(self) -> None:
        if not self._ids:
            raise InputError(_("There is no lesion yet; accept one first."))

    def _fill(self) -> None:
        table, selection, before = self.ui.lesionTable, self._selection(), self._ids
        columns, (titles, rows) = table.columnCount, self.workspace.overview()
        self._ids = list(self.workspace.annotations.lesions)
        table.setRowCount(len(rows))
        table.setColumnCount(len(titles))
        table.setHorizontalHeaderLabels(titles)
        table.horizontalHeader().setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(0, qt.QHeaderView.Stretch)
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                if table.item(row, column) is None:
                    table.setItem(row, column, qt.QTableWidgetItem())
                _setCell(table.item(row, column), text, isName=column == 0, isLesion=row < len(self._ids))
        if (self._ids, len(titles)) != (before, columns):
            added = [key for key in self._ids if key not in before]
            self._select(selection or added[:1])

    def _select(self, keys: Sequence[str]) -> None:
        table = self.ui.lesionTable
        table.clearSelection()
        for row in map(self._ids.index, keys):
            table.setCurrentCell(row, 0, qt.QItemSelectionModel.Select | qt.QItemSelectionModel.Rows)

    def _jump(self) -> None:
        selection = self._selection()
        if len(selection) == 1 and (mask := self.workspace.annotations.lesions[selection[0]].segment.mask):
            jumpTo(worldPosition(lesions.centreOf(mask).tolist(), self.workspace.case.frame))

    def _rename(self, row: int, column: int) -> None:
        key, name = self._ids[row], self.ui.lesionTable.item(row, column).text()
        self.workspace.change(lambda annotations: lesions.renamed(annotations, key, name))

    def _toEdit(self) -> str:
        lesions.checkNothingInHand(self.workspace.annotations)
        return self._one()

    def _edit(self) -> None:
        self.workspace.edit(self._toEdit())
        self.panel.paint.takeBrush()

    def _refine(self) -> None:
        keys = self.selected()
        ensurePackages()
        refine(self.workspace, keys)

    def _split(self) -> None:
        key = self._one()
        self.workspace.change(lambda annotations: lesions.split(annotations, key))

    def _toMerge(self) -> list[str]:
        keys = self.selected()
        if len(self._ids) < 2:
            raise InputError(_("There is no other lesion to merge with."))
        return keys

    def _merge(self) -> None:
        keys = self._toMerge()
        self.workspace.change(lambda annotations: lesions.joined(annotations, keys))

    def _delete(self) -> None:
        """Go on to the next lesion, as in a review."""
        keys = self.selected()
        row = self._ids.index(keys[0])
        self.workspace.change(lambda annotations: lesions.deleted(annotations, keys))
        self._fill()
        self._select(self._ids[row : row + 1])
        self._jump()


def _setCell(item: qt.QTableWidgetItem, text: str, isName: bool, isLesion: bool) -> None:
    flags = qt.Qt.ItemIsSelectable | qt.Qt.ItemIsEditable * isName
    item.setFlags(qt.Qt.ItemIsEnabled | flags * isLesion)
    item.setText(text)
    if not isName:
        item.setTextAlignment(qt.Qt.AlignCenter)
