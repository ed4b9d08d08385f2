"""Make the archive that Slicer's Extensions Manager takes under "Install from file". It needs only Python."""

import argparse
import json
import platform
import re
import runpy
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

NAME = "LesionSelfTrain"
ROOT = Path(__file__).resolve().parents[1]
MODULE = ROOT / NAME
DESCRIBED_BY = ("homepage", "contributors", "description", "iconurl", "screenshoturls", "depends")


def cmake_literals(folder: Path) -> dict[str, str]:
    """The variables that this folder's CMakeLists.txt sets to a quoted text."""
    return dict(re.findall(r'^set\((\w+) "(.*)"\)$', (folder / "CMakeLists.txt").read_text("utf-8"), re.MULTILINE))


def module_files() -> list[Path]:
    literals = cmake_literals(MODULE)
    patterns = f"{literals['SCRIPT_PATTERNS']};{literals['RESOURCE_PATTERNS']}".split(";")
    return sorted(path for pattern in patterns for path in MODULE.rglob(pattern))


def description(version: str) -> str:
    """The text of the .s4ext file, which the Extensions Manager shows."""
    literals = cmake_literals(ROOT)
    entry = json.loads((ROOT / "Resources" / f"{NAME}.json").read_text("utf-8"))
    facts = {"scm": "git", "scmurl": entry["scm_url"], "scmrevision": version, "category": entry["category"]}
    facts |= {key: literals[f"EXTENSION_{key.upper()}"] for key in DESCRIBED_BY}
    return "".join(f"{key} {value}\n" for key, value in facts.items())


def make_archive(folder: Path, slicer_version: str, mac_revision: int | None) -> Path:
    version = runpy.run_path(str(MODULE / "lesion_self_train" / "__init__.py"))["__version__"]
    slicer = f"Slicer-{slicer_version}"
    stem = top = f"{NAME}-{version}-{slicer}"
    if mac_revision is not None:
        stem += f"-mac-{mac_revision}"
        top = f"{stem}/Slicer.app/Contents/Extensions-{mac_revision}/{NAME}"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}.zip"
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(f"{top}/share/{slicer}/{NAME}.s4ext", description(version))
        archive.write(ROOT / "LICENSE", f"{top}/share/{slicer}/LICENSE")
        for file in module_files():
            archive.write(file, f"{top}/lib/{slicer}/qt-scripted-modules/{file.relative_to(MODULE).as_posix()}")
    return path


def minor_version(text: str) -> str:
    """Slicer names its folders after the first two numbers of its version."""
    if not (match := re.fullmatch(r"(\d+\.\d+)(\.\d+)?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is no version; give one such as 5.12")
    return match[1]


def main() -> None:
    here = {"Darwin": "mac", "Windows": "windows"}.get(platform.system(), "linux")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", choices=("linux", "windows", "mac"), default=here, help="default: this one")
    parser.add_argument("--revision", type=int, help="for a Mac: slicer.app.revision, from Slicer's Python console")
    parser.add_argument("--slicer", type=minor_version, default="5.12", help="Slicer's version (default: %(default)s)")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", help="the folder (default: dist)")
    arguments = parser.parse_args()
    if (arguments.system == "mac") != (arguments.revision is not None):
        parser.error("--system mac and --revision go together; slicer.app.revision in Slicer's Python console gives it")
    try:
        print(make_archive(arguments.output, arguments.slicer, arguments.revision))
    except OSError as error:
        parser.exit(1, f"The archive cannot be made ({error}); check the folder given to --output.\n")


if __name__ == "__main__":
    main()
