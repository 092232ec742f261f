"""Running the app under uvicorn: sockets, workers and the limits on a connection."""
