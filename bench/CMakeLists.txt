add_executable(bench_library library.cc)
target_link_libraries(bench_library PRIVATE tamis_io)
