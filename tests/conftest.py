import os

# The tests run on every core, where the threads of linear algebra would only fight each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
