"""The HTML report, and what it shares with the app's screens."""
