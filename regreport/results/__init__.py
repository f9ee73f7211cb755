"""What a run found, as frozen data with no fit inside. Every format is drawn from it."""
