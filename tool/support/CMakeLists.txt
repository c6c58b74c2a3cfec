# What woven code includes. It needs no LLVM, so it is installed even without the weaver.
hpcweave_add_library(hpcweave_weaving)
