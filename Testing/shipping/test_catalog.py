"""What the ExtensionsIndex asks of the catalog entry and of the repository."""

import json
import os
import re
import runpy
from pathlib import Path

import jsonschema
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
ENTRY = json.loads((ROOT / "Resources" / "LesionSelfTrain.json").read_text("utf-8"))
CMAKE = runpy.run_path(str(ROOT / "Utilities" / "make_archive.py"))["cmake_literals"](ROOT)
SCHEMA = os.environ.get("SLICER_CATALOG_SCHEMA")


def picture_at(address):
    return Image.open(ROOT / address.removeprefix(f"{CMAKE['EXTENSION_HOMEPAGE']}/raw/{ENTRY['scm_revision']}/"))


@pytest.mark.skipif(not SCHEMA, reason="the schema is Slicer's; set SLICER_CATALOG_SCHEMA to its file")
def test_the_entry_fits_the_schema_that_it_names():
    schema = json.loads(Path(SCHEMA).read_text("utf-8"))
    assert schema["$id"] == ENTRY["$schema"]
    jsonschema.validate(ENTRY, schema)


def test_the_entry_and_cmake_describe_one_extension():
    assert "\nproject(LesionSelfTrain)\n" in (ROOT / "CMakeLists.txt").read_text("utf-8")
    assert re.fullmatch(r"https://.+/SlicerLesionSelfTrain", CMAKE["EXTENSION_HOMEPAGE"])
    assert ENTRY["scm_url"] == f"{CMAKE['EXTENSION_HOMEPAGE']}.git"
    assert (" ".join(ENTRY["build_dependencies"]) or "NA") == CMAKE["EXTENSION_DEPENDS"]


def test_the_icon_and_screenshot_are_in_the_repository():
    with picture_at(CMAKE["EXTENSION_ICONURL"]) as icon, picture_at(CMAKE["EXTENSION_SCREENSHOTURLS"]) as screenshot:
        assert (icon.format, icon.size) == ("PNG", (128, 128))
        assert screenshot.format == "PNG"


def test_the_manuals_links_and_pictures_exist():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
