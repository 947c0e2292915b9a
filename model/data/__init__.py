"""Tables of cases: reading, typing, splitting and writing them."""
