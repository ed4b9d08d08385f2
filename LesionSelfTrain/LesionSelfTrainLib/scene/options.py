"""What holds for every case in the scene."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import slicer

from lesion_self_train import InputError, Settings
from lesion_self_train.features.lesion import FeatureSettings

from .i18n import _
from .mrml.nodes import Reference, Stored, Value, singleton

MODULE_NAME = "LesionSelfTrain"
FORMAT_VERSION = 2


class Options(Stored):
    """The module's singleton parameter node."""

    formatVersion = Value(0)
    volume = Reference()
    changedSettings = Value[dict[str, Any]]({})
    live = Value(True)
    modelPath = Value("")
    useModel = Value(False)
    withFeatures = Value(False)
    binWidth = Value(0.0)  # of the lesion features; 0 gives a fixed number of levels
    kineticsMap = Value(False)

    @classmethod
    def of(cls, scene: slicer.vtkMRMLScene) -> Options:
        options = cls(singleton(scene, "vtkMRMLScriptedModuleNode", MODULE_NAME))
        if options.formatVersion < FORMAT_VERSION:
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

    @property
    def features(self) -> FeatureSettings:
        return FeatureSettings(bin_width=self.binWidth or None)

    def change(self, **settings: Any) -> None:
        replace(self.settings, **settings)  # refuses a bad value before it is stored
        self.changedSettings = {**self.changedSettings, **settings}

    def checkFormat(self) -> None:
        if self.formatVersion > FORMAT_VERSION:
            raise InputError(_("The scene was saved by a newer LesionSelfTrain; update the extension."))
