# What woven code includes and links. It needs no LLVM, so it is installed even without the weaver.

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_weaving SOURCES ${sources})
target_include_directories(hpcweave_weaving SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# For aspects that make digests: sends the program's allocations through src/heap.cpp.
set(wrapped malloc calloc realloc aligned_alloc posix_memalign free _Znwm _Znam _ZdlPv _ZdaPv
            _ZdlPvm _ZdaPvm)
list(JOIN wrapped ",--wrap=" wrapped)
set(HPCWEAVE_HEAP_FLAGS "-Wl,--wrap=${wrapped},--undefined=__wrap_malloc" PARENT_SCOPE)
