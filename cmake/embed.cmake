# tamis_embed(TARGET NAME FILE…) gives TARGET's sources the header "embedded/NAME.h", which defines the contents of the
# files, end to end, as the string_view tamis::embedded::NAME.
function(tamis_embed target name)
  set(contents "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} part)
    string(APPEND contents "${part}")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${name}.h @ONLY CONTENT [=[
#pragma once
#include <string_view>
namespace tamis::embedded {
using namespace std::string_view_literals;
inline constexpr std::string_view @name@ = R"embedded(@contents@)embedded"sv;
}
]=])
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# tamis_package_folder(VARIABLE PACKAGE) sets VARIABLE to the folder of an installed Python package.
function(tamis_package_folder variable package)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(FATAL_ERROR "Building Tamis needs the Python package ${package}, which environment.yml lists")
  endif()
  set(${variable} ${folder} PARENT_SCOPE)
endfunction()
