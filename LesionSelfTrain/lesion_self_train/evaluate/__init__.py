"""Set results against a reference: the measures, and studies over many cases."""
