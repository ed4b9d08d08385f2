"""Named compositions of the stages; `table` lists them."""
