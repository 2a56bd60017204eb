"""Results to figures and to the live panel."""
