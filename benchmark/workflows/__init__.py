"""An accuracy run, a comparison and a download: each from options to files."""
