"""One file for each family of algorithms: its class, and its theorems in the order that `bound` tries them."""
