"""The adaptive method: a scorer, a link policy and a search plan that learn as they go."""
