"""The routes. Each names who may use it, by a dependency from `web.access`."""
