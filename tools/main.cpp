#include <iostream>

#include <fcntl.h>
#include <unistd.h>

#include "command.hpp"

int main(int argc, char** argv) {
    // A file of ours would take the number of a standard stream that is closed, and get its text.
    for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream) {
            return 2;
        }
    }
    return program::run(argc, argv, {std::cout, std::cerr, isatty(STDERR_FILENO) != 0});
}
