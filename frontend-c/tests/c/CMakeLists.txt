# The checks, as C99 on the static library and as C++ on the shared one. SANITIZED may name an instrumented one.
cmake_minimum_required(VERSION 3.19)
project(checks C CXX)

find_package(evenframe 0.1 REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
# So that the header gets the warnings too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_definitions(_POSIX_C_SOURCE=200809L)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-qual -Werror
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
link_libraries(Threads::Threads m)

set(CHECKS allocations behaviour determinism fixture jobs main mutations refusals scene)
foreach(name ${CHECKS})
    configure_file(${name}.c ${name}.cpp COPYONLY)
    list(APPEND AS_C ${name}.c)
    list(APPEND AS_CXX "${PROJECT_BINARY_DIR}/${name}.cpp")
endforeach()

add_executable(checks_c99 ${AS_C} malloc_counter.c)
target_link_libraries(checks_c99 PRIVATE evenframe::static)

add_executable(checks_cxx ${AS_CXX} malloc_counter.c)
target_include_directories(checks_cxx PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(checks_cxx PRIVATE evenframe::shared)

if(SANITIZED)
    set(SANITIZE -fsanitize=address,undefined -fno-sanitize-recover=all -g)
    add_executable(checks_asan ${AS_C} malloc_counter.c)
    target_compile_options(checks_asan PRIVATE ${SANITIZE})
    target_link_options(checks_asan PRIVATE ${SANITIZE})
    target_include_directories(checks_asan PRIVATE $<TARGET_PROPERTY:evenframe::static,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(checks_asan PRIVATE "${SANITIZED}" ${CMAKE_DL_LIBS})
endif()
