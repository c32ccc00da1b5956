"""A run as others get it: the files that may be published, the model card and the upload."""
