add_executable(bench_read read.cc)
target_link_libraries(bench_read PRIVATE tamis_io)
