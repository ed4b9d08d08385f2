"""What holds for every volume in the scene."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import slicer

from lesion_self_train import InputError, Settings

from .nodes import Reference, Stored, Value, singleton

MODULE_NAME = "LesionSelfTrain"
FORMAT_VERSION = 1


class Options(Stored):
    """The module's singleton parameter node."""

    formatVersion = Value(FORMAT_VERSION)
    volume = Reference()
    changedSettings = Value[dict[str, Any]]({})
    live = Value(True)
    modelPath = Value("")
    useModel = Value(False)

    @classmethod
    def of(cls, scene: slicer.vtkMRMLScene) -> Options:
        options = cls(singleton(scene, "vtkMRMLScriptedModuleNode", MODULE_NAME))
        if not options.node.GetParameter("formatVersion"):
            options.formatVersion = FORMAT_VERSION
        return options

    @property
    def settings(self) -> Settings:
        """A stored setting that this release does not know, or no longer allows, gives way to the default."""
        settings, stored = Settings(), self.changedSettings
        for name in stored.keys() & {setting.name for setting in fields(Settings)}:
            with suppress(InputError):
                settings = replace(settings, **{name: stored[name]})
        return settings

    @property
    def model(self) -> Path | None:
        return Path(self.modelPath) if self.useModel and self.modelPath else None

    def change(self, **settings: Any) -> None:
        replace(self.settings, **settings)  # refuses a bad value before it is stored
        self.changedSettings = {**self.changedSettings, **settings}

    def checkFormat(self) -> None:
        if self.formatVersion > FORMAT_VERSION:
            raise InputError("The scene was saved by a newer LesionSelfTrain; update the extension.")
