#pragma once

#include <stdexcept>

#include <assay/core/text.hpp>

namespace assay {

/// The base of every run-time error. A call that rejects its arguments has changed nothing.
class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
    throw error{joined(parts...)};
}

}  // namespace detail
}  // namespace assay
