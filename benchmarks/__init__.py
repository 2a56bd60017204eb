"""Timings as ratios from one run: `make bench`, or `make bench ARGS="kernel page"` for some groups."""
