"""The pages that judge predictions by their errors, risks and costs."""
