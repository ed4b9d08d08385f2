"""Turn probabilities into lesions."""
