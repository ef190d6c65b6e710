"""Responses from Capytaine's boundary element method, on a stand-in hull or a user's mesh."""
