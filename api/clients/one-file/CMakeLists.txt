# add_subdirectory of this folder defines seedbed::seedbed.
cmake_minimum_required(VERSION 3.16)
project(seedbed C)
find_package(Threads REQUIRED)

add_library(seedbed STATIC seedbed.c)
add_library(seedbed::seedbed ALIAS seedbed)
set_target_properties(seedbed PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
# These follow the project's own flags, so a debug build stays fast and no flag changes a bit.
target_compile_options(seedbed PRIVATE -O2 -fno-fast-math -ffp-contract=off -fno-math-errno)
target_include_directories(seedbed INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(seedbed PRIVATE Threads::Threads m)
