"""Install the packages that Slicer lacks, at first use."""

from contextlib import suppress
from functools import cache
from importlib import invalidate_caches
from itertools import islice
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

from slicer.i18n import tr as _

from lesion_self_train.errors import InputError

from . import RESOURCES

_BUNDLED = ("highdicom", "numpy", "packaging", "pillow", "pydicom", "scipy", "SimpleITK", "vtk")


@cache
def ensurePackages(forWorklist: bool = False, evenInTests: bool = False) -> None:
    """Ask, then install what is missing. The packages that Slicer comes with keep their versions."""
    from slicer.packaging import load_requirements, pip_check, pip_ensure

    folders = [RESOURCES, RESOURCES / "Worklist"] if forWorklist else [RESOURCES]
    requirements = [each for folder in folders for each in load_requirements(folder / "requirements.txt")]
    if pip_check(requirements):
        return
    names = ", ".join(each.name for each in requirements)
    with TemporaryDirectory() as folder:
        constraints = Path(folder, "constraints.txt")
        constraints.write_text(_bundledVersions(), encoding="utf-8")
        try:
            with suppress(RuntimeError):  # the user declined
                pip_ensure(
                    requirements,
                    constraints,
                    requester="Lesion Self-Train",
                    prompt_install=not evenInTests,
                    skip_in_testing=not evenInTests,
                )
        except CalledProcessError as error:
            message = _("{names} could not be installed; check the network connection and try again.")
            raise InputError(message.format(names=names)) from error
    invalidate_caches()
    if not pip_check(requirements):
        raise InputError(_("This needs {names}; try again, and agree to install them.").format(names=names))


def _bundledVersions() -> str:
    from importlib.metadata import distributions

    return "\n".join(f"{name}=={found.version}" for name in _BUNDLED for found in islice(distributions(name=name), 1))
