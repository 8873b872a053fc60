"""Thin adapters from the config to the layers below. Each returns its product."""
