"""Calling the plugin's entry points within a turn."""
