"""`python -m lesion_self_train` is the command `lesion-self-train`."""

from .cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
