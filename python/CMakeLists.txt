find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${sources})
target_link_libraries(_core PRIVATE tamis_image tamis_read)
# The module for pictures is found there.
set_target_properties(_core PROPERTIES BUILD_RPATH $ORIGIN/../../lib INSTALL_RPATH $ORIGIN/../../..)
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -Wno-shadow)
  endif()
endforeach()

# The build folder holds an importable package: the module beside links to the Python files.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tamis)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB stale ${package}/*.py ${package}/*.pyi)
file(REMOVE ${stale} ${package}/py.typed)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tamis tamis/*.py tamis/*.pyi tamis/py.typed)
foreach(name IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tamis/${name} ${package}/${name} SYMBOLIC)
endforeach()
