"""Real grammars judge each file and outline its syntax."""
