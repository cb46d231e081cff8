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

/// Takes copies, so that a check which passes need not keep its values in memory.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) {  // NOLINT(*-value-param)
    throw error{joined(parts...)};
}

}  // namespace detail
}  // namespace assay
