# Another project, which uses an installed Tamis.
cmake_minimum_required(VERSION 3.28)
project(consumer LANGUAGES CXX)
find_package(tamis 0.1 REQUIRED COMPONENTS io)

add_executable(prepare ../../examples/prepare.cc)
target_link_libraries(prepare PRIVATE tamis::io)
add_executable(one_row ../../examples/one_row.cc)
target_link_libraries(one_row PRIVATE tamis::core)
