"""Keras classifiers."""
