"""Language models, embedded and hosted, behind the interface in `base`."""
