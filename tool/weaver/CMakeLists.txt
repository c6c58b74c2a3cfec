# The aspect language needs only Clang's lexer, so its fuzzer builds quickly.
add_library(hpcweave_language STATIC
            language/advice_body.cpp language/aspect_file.cpp language/aspects.cpp
            language/declared_flags.cpp language/pattern.cpp language/pointcut.cpp
            language/words.cpp)
target_link_libraries(hpcweave_language PUBLIC hpcweave_clang)

# Clang's headers take longer to read than all of these sources.
file(GLOB digest_sources CONFIGURE_DEPENDS front/digest/*.cpp)
set_source_files_properties(${digest_sources} PROPERTIES UNITY_GROUP digest)
set(small_sources front/accesses.cpp front/aspect_code.cpp front/data.cpp front/dynamic_types.cpp
                  front/halves.cpp front/handing_on.cpp front/in_place.cpp front/locals.cpp
                  front/obstacles.cpp front/rounds.cpp)
set_source_files_properties(${small_sources} PROPERTIES UNITY_GROUP small)
set(body_sources front/bodies.cpp front/implicit_members.cpp front/loops.cpp front/results.cpp
                 front/uses.cpp)
set_source_files_properties(${body_sources} PROPERTIES UNITY_GROUP bodies)
set(call_sources front/calls.cpp front/columns.cpp front/copies.cpp front/defaults.cpp)
set_source_files_properties(${call_sources} PROPERTIES UNITY_GROUP calls)
set(collecting_sources front/collect.cpp front/objections.cpp front/subjects.cpp)
set_source_files_properties(${collecting_sources} PROPERTIES UNITY_GROUP collecting)
set(rewriting_sources output/accesses.cpp output/advice.cpp output/bodies.cpp output/calls.cpp
                      output/classes.cpp output/loops.cpp output/render.cpp)
set_source_files_properties(${rewriting_sources} PROPERTIES UNITY_GROUP rewriting)

add_library(hpcweave_weaver STATIC ${digest_sources} ${small_sources} ${rewriting_sources}
            ${body_sources} ${call_sources} ${collecting_sources} front/ast_matchers.cpp
            front/compiler_view.cpp front/entities.cpp front/exceptions.cpp front/intrinsics.cpp
            front/matching.cpp front/names.cpp
            front/parse.cpp front/recorder.cpp front/slices.cpp front/spelling.cpp front/walk.cpp
            output/edits.cpp output/layouts.cpp output/sites.cpp
            plan/attributes.cpp plan/join_point.cpp plan/order.cpp plan/selection.cpp plan/unit.cpp
            idle_advice.cpp mistakes.cpp weave.cpp)
set_target_properties(hpcweave_weaver PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(hpcweave_weaver PRIVATE ../support/include)
target_link_libraries(hpcweave_weaver PUBLIC hpcweave_llvm PRIVATE hpcweave_language hpcweave_safety)
# LibTooling would look for Clang's own headers beside our executable.
set_source_files_properties(
  front/parse.cpp PROPERTIES COMPILE_DEFINITIONS
  HPCWEAVE_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# Parsing takes nearly all of a weave's time, and that is Clang's code. g++ 12 sees a null pointer
# in Clang's CXXRecordDecl::bases() that is never used.
foreach(library IN ITEMS hpcweave_language hpcweave_weaver)
  target_compile_options(${library} PRIVATE -O1 -Wno-nonnull)
endforeach()
