"""The parts of the adaptive scorer."""
