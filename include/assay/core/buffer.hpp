#pragma once

#include <cstddef>
#include <memory>

namespace assay::detail {

/// An array whose elements start uninitialised. A std::vector would spend time clearing them, and
/// would pack bools into bits.
template <class T>
using buffer = std::unique_ptr<T[]>;  // NOLINT(*-avoid-c-arrays)

template <class T>
buffer<T> make_buffer(std::size_t size) {
    return buffer<T>{new T[size]};
}

}  // namespace assay::detail
