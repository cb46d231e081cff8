#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>

#include <assay/core/text.hpp>

#include "command.hpp"

namespace program {

/// On a terminal, shows a line such as "[3/120] name" for as long as it lives.
class progress_line {
public:
    progress_line(const console& to, std::size_t index, std::size_t count, std::string_view name)
        : terminal_{to.is_terminal ? &to.errors : nullptr} {
        if (terminal_ != nullptr) {
            // A line that wrapped could not be erased.
            const std::string line = assay::detail::joined("[", index + 1, "/", count, "] ",
                                                           assay::detail::printable(name));
            *terminal_ << line.substr(0, 72) << std::flush;
        }
    }

    progress_line(const progress_line&) = delete;
    progress_line& operator=(const progress_line&) = delete;

    ~progress_line() {
        if (terminal_ != nullptr) {
            *terminal_ << "\r\x1b[K" << std::flush;
        }
    }

private:
    std::ostream* terminal_;
};

}  // namespace program
