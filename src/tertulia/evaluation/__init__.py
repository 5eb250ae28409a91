"""Measures the product and improves an agent: comparisons, judges, trends and the lab."""
