from csassist.ml.tone.model import ToneModel

__all__ = ["ToneModel"]
