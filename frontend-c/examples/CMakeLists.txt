cmake_minimum_required(VERSION 3.19)
project(hello C)

find_package(evenframe 0.1 REQUIRED)
add_executable(hello hello.c)
target_link_libraries(hello PRIVATE evenframe::static) # or evenframe::shared

add_executable(rollback rollback.c)
target_link_libraries(rollback PRIVATE evenframe::shared)
