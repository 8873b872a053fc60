"""Keras classifiers. TensorFlow is imported only when one is built."""

from pitchcast.models.networks.architectures import CNN, LSTM, MLP, CustomNetwork
from pitchcast.models.networks.network import Network

__all__ = ["CNN", "LSTM", "MLP", "CustomNetwork", "Network"]
