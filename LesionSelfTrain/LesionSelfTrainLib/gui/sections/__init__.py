"""The panel's sections."""

from ...scene.exam import Exam
from ...scene.workspace import Workspace
from ..form import Form

NODE_CHANGED = "currentNodeChanged(vtkMRMLNode*)"


class Section:
    """Subclasses connect their controls once, and show the chosen volume's exam whenever something changes."""

    def __init__(self, form: Form, workspace: Workspace) -> None:
        self.form, self.ui, self.workspace = form, form.ui, workspace
        self.connect()

    def connect(self) -> None:
        raise NotImplementedError

    def show(self, exam: Exam | None) -> None:
        raise NotImplementedError

    def needVolume(self, *controls: object) -> None:
        for control in controls:
            self.form.offer(control, lambda: self.workspace.exam)
