"""Measuring a method offline: metrics, rescoring, replay and the published grid."""
