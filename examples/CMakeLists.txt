add_executable(example_one_row one_row.cc)
target_link_libraries(example_one_row PRIVATE tamis::core)
