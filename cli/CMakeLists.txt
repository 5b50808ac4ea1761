find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(tamis ${sources})
target_link_libraries(tamis PRIVATE tamis_io CLI11::CLI11 indicators::indicators)
