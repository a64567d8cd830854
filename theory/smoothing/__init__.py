"""What smooths the maximum: laws of noise and regularisers, with their constants."""
