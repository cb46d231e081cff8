#include <iostream>

#include "command.hpp"

int main(int argc, char** argv) { return inspect::run(argc, argv, std::cout, std::cerr); }
