"""Reading a message on this computer, with a sentence encoder and small fitted heads."""
