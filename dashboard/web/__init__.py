"""The web page. `server` runs `app`, whose views reach the scheduler through `backend`."""
