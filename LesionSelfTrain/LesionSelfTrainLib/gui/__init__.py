"""The panel and the Segment Editor effect. They show what `scene` holds, and forward clicks to it."""

from pathlib import Path

RESOURCES = Path(__file__).parents[2] / "Resources"
