"""The fence: what a model streams passes through it before anyone sees it."""
