"""Questions about time: what a change that came at a known time did, and what comes next."""
