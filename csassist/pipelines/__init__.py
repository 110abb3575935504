"""Between the database and the models: one life cycle, and a recipe for each family."""

import os

# By default torch's threads spin while they wait for each other, which slows small networks many times over when the
# web and other workers share the cores. This must be set before torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# NumPy's do the same after each product, for as many cycles as two to this power.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
