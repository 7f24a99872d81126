# Builds the static and the shared library, and installs them with the header and the files for CMake and pkg-config:
#
#     cmake -D PREFIX="$HOME/.local" -P frontend-c/install.cmake
#
# With -D LIBRARIES=FOLDER it installs the two that Cargo has already built there. What it installs may be moved.
cmake_minimum_required(VERSION 3.19)

if(NOT PREFIX)
    message(FATAL_ERROR "Say where to install, before the -P: cmake -D PREFIX=FOLDER -P ${CMAKE_CURRENT_LIST_FILE}")
endif()
get_filename_component(PREFIX "${PREFIX}" ABSOLUTE)
# Before the build, so that a folder which cannot be written is found at once.
file(MAKE_DIRECTORY "${PREFIX}/include" "${PREFIX}/lib/cmake/evenframe" "${PREFIX}/lib/pkgconfig")

set(SOURCE "${CMAKE_CURRENT_LIST_DIR}")
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
find_program(RUSTC rustc HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
execute_process(
    COMMAND "${CARGO}" metadata --no-deps --format-version 1
    WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE METADATA COMMAND_ERROR_IS_FATAL ANY)
string(JSON TARGET_FOLDER GET "${METADATA}" target_directory)
string(REGEX MATCH "\"name\":\"frontend-c\",\"version\":\"(([0-9]+\\.[0-9]+)\\.[0-9]+)" FOUND "${METADATA}")
set(VERSION "${CMAKE_MATCH_1}")
set(ABI "${CMAKE_MATCH_2}")

if(NOT LIBRARIES)
    execute_process(
        COMMAND "${CARGO}" build --release --locked --package frontend-c
        WORKING_DIRECTORY "${SOURCE}" COMMAND_ERROR_IS_FATAL ANY)
    set(LIBRARIES "${TARGET_FOLDER}/release")
endif()
get_filename_component(LIBRARIES "${LIBRARIES}" ABSOLUTE)

# The static library needs what Rust's standard library does, so rustc is asked about an empty one.
set(SCRATCH "${TARGET_FOLDER}/c-install")
file(WRITE "${SCRATCH}/empty.rs" "")
execute_process(
    COMMAND "${RUSTC}" --crate-type staticlib --print "native-static-libs=${SCRATCH}/needs" empty.rs
    WORKING_DIRECTORY "${SCRATCH}" ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(READ "${SCRATCH}/needs" NEEDS)
file(REMOVE_RECURSE "${SCRATCH}")
string(REGEX MATCHALL "[^ \r\n]+" SYSTEM_LIBRARIES "${NEEDS}")
# The compiler adds its own runtime, in the form that suits the link.
list(FILTER SYSTEM_LIBRARIES EXCLUDE REGEX "^(-lc|-lgcc_s|/defaultlib:.*)$")
list(JOIN SYSTEM_LIBRARIES " " SYSTEM_FLAGS)

# Copies one of Cargo's files. The old one is unlinked first, so that programs that are running keep it.
function(install_library built installed)
    if(NOT EXISTS "${LIBRARIES}/${built}")
        message(FATAL_ERROR "There is no ${built} in ${LIBRARIES}")
    endif()
    file(REMOVE "${PREFIX}/${installed}")
    configure_file("${LIBRARIES}/${built}" "${PREFIX}/${installed}" COPYONLY)
endfunction()

set(IMPORT_LIBRARY "")
if(CMAKE_HOST_WIN32)
    set(STATIC_LIBRARY lib/evenframe.lib)
    set(SHARED_LIBRARY bin/evenframe.dll)
    set(IMPORT_LIBRARY lib/evenframe.dll.lib)
    install_library(evenframe.lib ${STATIC_LIBRARY})
    install_library(evenframe.dll ${SHARED_LIBRARY})
    install_library(evenframe.dll.lib ${IMPORT_LIBRARY})
else()
    if(CMAKE_HOST_APPLE)
        set(LINK_NAME libevenframe.dylib)
        set(SONAME libevenframe.${ABI}.dylib)
    else()
        set(LINK_NAME libevenframe.so)
        set(SONAME libevenframe.so.${ABI})
    endif()
    set(STATIC_LIBRARY lib/libevenframe.a)
    set(SHARED_LIBRARY lib/${SONAME})
    install_library(libevenframe.a ${STATIC_LIBRARY})
    install_library(${LINK_NAME} ${SHARED_LIBRARY})
    file(CREATE_LINK ${SONAME} "${PREFIX}/lib/${LINK_NAME}" SYMBOLIC)
endif()

configure_file("${SOURCE}/include/evenframe.h" "${PREFIX}/include/evenframe.h" COPYONLY)
foreach(file evenframe-config.cmake evenframe-config-version.cmake)
    configure_file("${SOURCE}/install/${file}.in" "${PREFIX}/lib/cmake/evenframe/${file}" @ONLY)
endforeach()
foreach(file evenframe.pc evenframe-static.pc)
    configure_file("${SOURCE}/install/${file}.in" "${PREFIX}/lib/pkgconfig/${file}" @ONLY)
endforeach()
message(STATUS "Installed Evenframe ${VERSION} in ${PREFIX}")
