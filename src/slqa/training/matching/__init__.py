"""Training a matcher: BiMPM, or one of the answer selectors."""
