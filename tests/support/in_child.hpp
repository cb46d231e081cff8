#pragma once

#include <sys/wait.h>
#include <unistd.h>

namespace support {

/// Returns whether `check()` is true in a forked child. A child that hangs is ended, and fails.
template <class Check>
bool holds_in_child(const Check& check) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        try {
            _exit(check() ? 0 : 1);
        } catch (...) {
            _exit(2);
        }
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace support
