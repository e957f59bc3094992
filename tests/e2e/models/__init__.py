"""Executable models of the consumers, written from what those tools do and not from our code."""
