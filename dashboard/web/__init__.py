"""The web page. `server` runs `app`, whose views work through the client."""
