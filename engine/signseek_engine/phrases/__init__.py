"""Continuous recognition: segmentation of a clip into signs (Vogler and Metaxas 2001)."""
