"""Identification experiments: manifests, data sets, metrics and the papers' studies."""
