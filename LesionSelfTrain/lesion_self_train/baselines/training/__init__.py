"""Train the review's networks on the user's cases. Only this package needs PyTorch, the extra `networks`."""
