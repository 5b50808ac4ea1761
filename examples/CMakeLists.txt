add_executable(example_one_row one_row.cc)
target_link_libraries(example_one_row PRIVATE tamis::core)
add_executable(example_prepare prepare.cc)
target_link_libraries(example_prepare PRIVATE tamis::io)
