"""Adapters between MRML nodes and the engine's arrays."""
