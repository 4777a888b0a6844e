"""Events, the state they add up to, and the rules that make new ones. No I/O."""
