"""Fetching and sending mail."""
