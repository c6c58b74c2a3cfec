if(NOT nlohmann_json_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_profile SOURCES ${sources} USES hpcweave_runtime
                     EXTERNAL nlohmann_json::nlohmann_json)
hpcweave_add_aspect(profile.ah)
