"""Algorithms, their theorems, and the guarantees that come of them."""
