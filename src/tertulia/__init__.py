"""Tertulia: a room where several AI voices and several people talk well."""
