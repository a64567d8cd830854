"""The papers' claims that need a simulation, chapter 12's experiments, and the report."""
