"""Regularisers that are sums over the arms, and their constants."""
