# tamis_embed(TARGET NAME FILE) gives TARGET's sources the header "embedded/NAME.h", which defines the contents of FILE
# as the string_view tamis::embedded::NAME.
function(tamis_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} contents)
  file(SIZE ${file} size)
  file(CONFIGURE OUTPUT embedded/${name}.h @ONLY CONTENT [=[
#pragma once
#include <string_view>
namespace tamis::embedded {
inline constexpr std::string_view @name@{R"embedded(@contents@)embedded", @size@};
}
]=])
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
