"""RAPTURE (Mahoney and Mooney, 1994): rules as a network, CFBP, deleting and adding."""
