"""How near the shore is to the hull, how far that can be trusted, and what to say about it."""
