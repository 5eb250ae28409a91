"""A council's ballots, verdict and record, as files and pages."""
