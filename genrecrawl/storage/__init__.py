"""The run folder, the frontiers, and the files that go in and out of a run."""
