"""Web search services, each behind one method."""
