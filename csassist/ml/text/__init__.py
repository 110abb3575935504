"""The text model behind both `mail` and `scenarios`."""

from csassist.ml.text.encoder import Encoder
from csassist.ml.text.examples import TextExample, conversation_examples
from csassist.ml.text.model import TextModel

__all__ = ["Encoder", "TextExample", "TextModel", "conversation_examples"]
