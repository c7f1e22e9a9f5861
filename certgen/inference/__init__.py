"""Says what code with no contract computes, and writes its contract. Not trusted."""
