add_executable(bench_read read.cc)
target_link_libraries(bench_read PRIVATE tamis_io)
add_executable(bench_one_row one_row.cc)
target_link_libraries(bench_one_row PRIVATE tamis_core)
