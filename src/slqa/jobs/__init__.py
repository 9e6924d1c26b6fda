"""Long jobs that stream, resume and spread over a cluster."""
