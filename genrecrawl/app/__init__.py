"""The browser app: a local web server over a folder of runs."""
