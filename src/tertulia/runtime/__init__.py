"""The one loop that carries out every format's steps."""
