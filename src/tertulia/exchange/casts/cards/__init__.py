"""Imports and exports character cards. Their scripts are never run, nor their URLs fetched."""
