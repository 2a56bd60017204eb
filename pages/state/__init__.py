"""What each visitor has loaded and chosen. It outlives a page switch and a reload."""
