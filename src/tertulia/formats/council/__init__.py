"""The council: blind proposals, blind critique, and a rule that was fixed before either."""
