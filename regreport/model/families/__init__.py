"""The kinds of response that can be modelled. Each name in `FAMILIES` is a file here."""
