add_executable(call-cost CallCost.cpp)
target_link_libraries(call-cost PRIVATE ompjit)
