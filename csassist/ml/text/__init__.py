"""The text model behind both `mail` and `scenarios`."""

from csassist.ml.text.beliefs import Beliefs
from csassist.ml.text.encoder import Encoder
from csassist.ml.text.examples import TextExample, conversation_examples
from csassist.ml.text.learning import learn_text
from csassist.ml.text.lessons import TextLesson
from csassist.ml.text.model import TextModel, load_text_model

__all__ = [
    "Beliefs",
    "Encoder",
    "TextExample",
    "TextLesson",
    "TextModel",
    "conversation_examples",
    "learn_text",
    "load_text_model",
]
