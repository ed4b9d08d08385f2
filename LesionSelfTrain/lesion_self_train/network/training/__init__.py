"""Synthetic images, and the training of the stock networks on them. It needs the extra `networks`."""
