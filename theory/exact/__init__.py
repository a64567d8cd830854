"""Formulas and numbers, held exactly: reading them, deciding their signs, and printing them."""
