"""Training of the sign network: an ensemble of teachers, distilled into one student."""
