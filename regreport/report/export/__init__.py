"""Results for programs: the JSON, the library's tables and the command that repeats a run."""
