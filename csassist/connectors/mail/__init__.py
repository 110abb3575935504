"""E-mail, from the bytes that arrive to plain dataclasses, and back."""
