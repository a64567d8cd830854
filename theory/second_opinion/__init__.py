"""Cheap checks of an answer, from the typed text straight to Arb. They share no code with the route that found it."""

OUR_FAULT = "regretcheck's two independent routes disagree here. That is our fault, not yours: please report it"
