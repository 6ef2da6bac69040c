"""Each job beside the tool that its users have now, on one thread each."""
