#pragma once

#include <cstddef>
#include <memory>

namespace assay::detail {

/// Uninitialised elements. A std::vector would clear them, and pack bools.
template <class T>
using buffer = std::unique_ptr<T[]>;  // NOLINT(*-avoid-c-arrays)

template <class T>
buffer<T> make_buffer(std::size_t size) {
    return buffer<T>{new T[size]};
}

}  // namespace assay::detail
