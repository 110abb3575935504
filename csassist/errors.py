class Refused(Exception):
    """Something a person asked for cannot be done. The message tells them why, and what to do next."""
