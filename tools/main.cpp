#include <iostream>

#include <unistd.h>

#include "command.hpp"

int main(int argc, char** argv) {
    return program::run(argc, argv, {std::cout, std::cerr, isatty(STDERR_FILENO) != 0});
}
