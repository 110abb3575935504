def storable(text: str) -> str:
    """JSON and file names can hold NUL or half a surrogate pair, and PostgreSQL takes neither."""
    return text.replace("\0", "").encode(errors="replace").decode()
