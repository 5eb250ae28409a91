"""The web app in a real Chromium. This is a package so that the browser closes after it."""
