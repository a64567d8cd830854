"""Prove or refute inequalities in several variables. `prover.prove` is the way in."""
