"""Start the real application once, and let it run every check in inside/."""

import json

import pytest

from .launch import INSIDE, find_slicer, run_in_slicer


@pytest.fixture(scope="session")
def outcomes(request, tmp_path_factory):
    """What went wrong in each selected check; an empty text if nothing did."""
    if find_slicer() is None:
        pytest.skip("Slicer was not found; set SLICER_EXECUTABLE or put it on the PATH")
    checks = [item.callspec.params["check"] for item in request.session.items if "outcomes" in item.fixturenames]
    report = tmp_path_factory.mktemp("application") / "outcomes.json"
    run = run_in_slicer(INSIDE / "runner.py", report, *checks)
    found = json.loads(report.read_text("utf-8")) if report.exists() else {}
    unfinished = f"Slicer ended before this check did:\n{run.stdout[-3000:]}"
    yield {check: found.get(check, unfinished) for check in checks}
    assert run.returncode == 0, f"Slicer did not exit cleanly:\n{run.stdout[-3000:]}"
    assert "Traceback" not in run.stdout.partition("All checks have run")[2]
