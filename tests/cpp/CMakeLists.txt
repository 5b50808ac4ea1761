find_package(GTest REQUIRED)
find_package(hwy REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(tamis_tests ${sources})
target_compile_options(tamis_tests PRIVATE -O1)
target_link_libraries(tamis_tests PRIVATE tamis_core GTest::gmock hwy::hwy)
add_test(NAME tamis_tests COMMAND tamis_tests)
