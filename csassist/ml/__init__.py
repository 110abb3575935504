"""The models: plain data in and out, one subpackage a family. Nothing here imports Django."""
