"""Sentence encoders that run on this computer, on ONNX Runtime.

They share the embedded model's cache and download, which happen in a child process (`worker`).
"""
