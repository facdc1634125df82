"""From a run to its ranked results: judging, labels, the audit, export, purge and merge."""
