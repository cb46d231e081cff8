#pragma once

// How entry points turn a tensor into memory that kernels can read.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <assay/core/buffer.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/numbers.hpp>
#include <assay/core/strided.hpp>
#include <assay/core/tensor_traits.hpp>

namespace assay::detail {

/// Returns the address and the layout of a stored tensor's elements, in the form that kernels take.
template <stored_tensor X>
strided<stored_t<X>> memory_of(const X& x) {
    using traits = traits_t<X>;
    if constexpr (adapted<X>) {
        return memory_of(tensor_adapter<X>::view(x));
    } else {
        const auto* const first =
            static_cast<const stored_t<X>*>(static_cast<const void*>(traits::first(x)));
        if constexpr (has_strides<X>) {
            if (first == nullptr) {  // an xarray that was moved from has no axes and no element
                return {nullptr, 0};
            }
            return {first, traits::shape(x), traits::strides(x)};
        } else {
            return {first, size_of(x)};
        }
    }
}

/// Reads each element of a lazy tensor once, in row-major order. Evaluating the tensor runs the
/// caller's code, so that is done in the caller's floating-point mode.
template <lazy_tensor X>
class evaluator {
public:
    explicit evaluator(const X& x) : next_{start(x)} {}

    /// Writes the next `count` elements to `to`, and returns that memory.
    strided<element_t<X>> read(element_t<X>* to, std::size_t count) {
        const callers_mode_scope scope;
        for (std::size_t i = 0; i < count; ++i, ++next_) {
            to[i] = read_element(*next_);
        }
        return {to, count};
    }

private:
    static auto start(const X& x) {
        const callers_mode_scope scope;
        return traits_t<X>::begin(x);
    }

    decltype(traits_t<X>::begin(std::declval<const X&>())) next_;
};

/// Calls `visit(piece, position)` for consecutive pieces of `x`, until it returns false or `x`
/// ends. `position` is the row-major position of the piece's first element. A stored or an empty
/// tensor is one piece. A lazy one is read on the calling thread into a bounded buffer, which the
/// next piece overwrites.
template <tensor X, class Visit>
void for_each_piece(const X& x, Visit visit) {
    if constexpr (stored_tensor<X>) {
        visit(memory_of(x), std::uint64_t{0});
    } else if (const std::uint64_t size = size_of(x); size == 0) {
        visit(strided<element_t<X>>{nullptr, 0}, std::uint64_t{0});
    } else {
        const std::size_t capacity = std::min<std::uint64_t>(size, 65536);
        const auto values = make_buffer<element_t<X>>(capacity);
        evaluator<X> source{x};
        for (std::uint64_t done = 0; done < size; done += capacity) {
            const std::size_t count = std::min<std::uint64_t>(capacity, size - done);
            if (!visit(source.read(values.get(), count), done)) {
                return;
            }
        }
    }
}

/// Holds an argument so that kernels can read it more than once. `memory` refers to the caller's
/// own elements or, for a lazy tensor, to `copy`.
template <class T>
struct stored_input {
    buffer<T> copy;
    strided<T> memory{nullptr, 0};

    template <tensor X>
    explicit stored_input(const X& x) {
        if constexpr (stored_tensor<X>) {
            memory = memory_of(x);
        } else if (const std::uint64_t size = size_of(x); size > 0) {
            copy = make_buffer<T>(size);
            memory = evaluator<X>{x}.read(copy.get(), size);
        }
    }
};

/// Returns a stored copy of `x` if it is a lazy expression, and otherwise a reference to `x`. An
/// expression may give different values each time it is read, as a random one does. With the copy,
/// all its readers see the same values.
template <class X>
decltype(auto) evaluated_if_lazy(const X& x) {
    if constexpr (requires { traits_t<X>::evaluated(x); }) {
        return traits_t<X>::evaluated(x);
    } else {
        return x;
    }
}

}  // namespace assay::detail
