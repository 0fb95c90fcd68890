"""`--mode check`: probes of a deployment, and of its fidelity to a reference."""
