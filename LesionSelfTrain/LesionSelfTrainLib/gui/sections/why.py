"""The probability map, the self-training rounds and the texture maps."""

from lesion_self_train.features.names import TEXTURE_FEATURES

from ...scene import tools
from ...scene.exam import Exam
from ..install import ensurePackages
from ..views import showChart, showVolume
from . import Section


class WhySection(Section):
    def connect(self) -> None:
        ui, on = self.ui, self.form.on
        for name in TEXTURE_FEATURES:
            ui.textureComboBox.addItem(name.replace("_", " ").capitalize(), name)
        on(ui.probabilityCheckBox, "toggled(bool)", lambda show: self.form.display(withProbability=show))
        on(ui.roundsButton, "clicked()", lambda: showChart(tools.plotRounds(self.workspace)))
        on(ui.textureButton, "clicked()", self._mapTexture)

    def show(self, exam: Exam | None) -> None:
        self.form.offer(self.ui.roundsButton, lambda: tools.checkRounds(self.workspace))
        self.needVolume(self.ui.textureButton)

    def _mapTexture(self) -> None:
        ensurePackages()
        tools.mapTexture(self.workspace, self.ui.textureComboBox.currentData, showVolume)
