"""Words, state and exports on disk: versioned, written whole or not at all, and with no pickle."""
