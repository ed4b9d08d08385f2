"""The command `lesion-self-train`. Each verb is a module with `add_arguments(parser)` and `run(arguments)`."""
