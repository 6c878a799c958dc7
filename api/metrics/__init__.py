"""What Prometheus scrapes: counted in each process, and summed over a server's processes."""
