"""Decision trees: growing, pruning and the questions that can be asked of one."""
