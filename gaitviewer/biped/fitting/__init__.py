"""The fit of the body to a walk: likelihood, sampler, start, tracking, refit around pins, and confidence."""
