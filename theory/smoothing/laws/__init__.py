"""Laws of the perturbation, and their constants."""
