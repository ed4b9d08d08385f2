"""Follow the tutorial in the real application, and renew Resources/Screenshots. It needs the test extra."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

ROOT = Path(__file__).resolve().parents[1]
BITS = 6  # for each colour; this makes the files smaller, and a palette would falsify the overlays


def main() -> None:
    with TemporaryDirectory() as folder:
        tutorial = [sys.executable, "-m", "pytest", "Testing/application", "-k", "tutorial"]
        run = subprocess.run(
            tutorial, cwd=ROOT, env=os.environ | {"LESION_SELF_TRAIN_SCREENSHOTS": folder}, check=False
        )
        pictures = sorted(Path(folder).glob("*.png"))
        if run.returncode or not pictures:
            sys.exit("The tutorial failed or was skipped, so the screenshots stay as they were.")
        for path in pictures:
            with Image.open(path) as picture:
                small = ImageOps.posterize(picture.convert("RGB"), BITS)
            small.save(ROOT / "Resources" / "Screenshots" / path.name, optimize=True)


if __name__ == "__main__":
    main()
