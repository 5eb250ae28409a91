"""Spreadsheets and CSV files, read into tables that can be queried."""
