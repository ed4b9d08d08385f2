"""Choose the verb, and turn bad input into one sentence."""

import io
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import InputError
from .interrupts import INTERRUPTED, interrupt, on_interrupt

VERBS = {
    "demo": "segment a synthetic breast MRI, and draw the result",
    "segment": "segment a lesion from strokes, a box or both",
    "refine": "fit a rough mask to the image",
    "train": "learn a model from some cases",
    "apply": "segment a lesion from a model and a box",
    "batch": "segment a whole cohort",
    "measure": "write a table of the lesions in finished masks",
    "follow-up": "find an earlier exam's lesions in a later one, and measure their change",
    "evaluate": "measure a result against the truth",
    "compare": "score several methods on a cohort, and write a report",
}


def main(words: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    words = sys.argv[1:] if words is None else words
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may hold letters that the console lacks
    try:
        with on_interrupt(interrupt):
            arguments = _parser(words[0] if words else "").parse_args(words)
            return int(arguments.run(arguments))
    except InputError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error.filename or 'A file'} cannot be used ({error.strerror}); check the path.", file=sys.stderr)
    except MemoryError:
        print("This computer ran out of memory; place a smaller box, or use fewer channels.", file=sys.stderr)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 1


def _parser(chosen: str) -> ArgumentParser:
    """Only the chosen verb is imported, which keeps `--help` instant."""
    parser = ArgumentParser(prog="lesion-self-train", description="Segment lesions from a few strokes.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    verbs = parser.add_subparsers(title="verbs", metavar="VERB", required=True)
    for name, summary in VERBS.items():
        options = verbs.add_parser(name, help=summary)
        if name == chosen:
            verb = import_module("." + name.replace("-", "_"), __package__)
            options.description = verb.__doc__
            options.set_defaults(run=verb.run)
            verb.add_arguments(options)
    return parser
