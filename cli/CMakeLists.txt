find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(tamis ${sources})
target_link_libraries(tamis PRIVATE tamis_image tamis_io CLI11::CLI11 indicators::indicators)
# The module for pictures is found there.
set_target_properties(tamis PROPERTIES BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../lib)
