"""From one sentence, such as "Articles about sport, in German", to a topic."""
