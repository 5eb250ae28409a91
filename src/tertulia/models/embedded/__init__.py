"""A model that runs on this computer, on llama.cpp.

Downloading, converting and running all happen in one child process (`worker`). So stopping is a
kill, a native crash is an error message, and nothing that the libraries print reaches the terminal.
"""
