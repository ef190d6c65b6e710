"""How much a vessel moves in a sea."""
