"""An agent, the suites that score it, and the record of the attempts to improve it."""
