"""Third: cells become numbers, dates and text."""
