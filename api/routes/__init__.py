"""One module a resource; each names its `router`, which the app finds by itself."""
