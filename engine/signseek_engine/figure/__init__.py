"""A jointed 3D figure that shows a sign: skeleton, animation and software renderer."""
