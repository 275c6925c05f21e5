cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

if(NOT TARGET ompjit::ompjit)
  find_package(ompjit CONFIG REQUIRED)
endif()

add_executable(embed Embed.cpp)
target_link_libraries(embed PRIVATE ompjit::ompjit)
