"""What InForce is measured beside."""
