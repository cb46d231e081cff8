#pragma once

#include <initializer_list>
#include <stdexcept>

#include <assay/core/text.hpp>

namespace assay {

/// The base class of the exceptions that assay throws. A call that throws it to reject its
/// arguments has changed nothing.
class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_error(
    std::initializer_list<text_piece> pieces) {
    throw error{joined_pieces(pieces)};
}

/// Throws an `error` whose message is these texts and numbers. It takes copies, so that a check
/// which passes can keep its values in registers.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) {  // NOLINT(*-value-param)
    throw_error({parts...});
}

}  // namespace detail
}  // namespace assay
