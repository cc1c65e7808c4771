"""What a model is, and what is made from one: a kernel, a Stan program and typeset equations."""
