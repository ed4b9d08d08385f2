"""Train on some patients, keep the result in a file, and apply it to others."""
