"""The learners and their batched paths."""
