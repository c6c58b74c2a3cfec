# The weaver and the compiler wrapper.
