find_package(Threads REQUIRED)
ravel_library(workers DEPS ravel_fuzz_inputs ravel_printable ravel_reproducing Threads::Threads)
