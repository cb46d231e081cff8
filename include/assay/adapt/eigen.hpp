#pragma once

// Makes tensors of Eigen's dense matrices, arrays and expressions. It needs Eigen 3.4 or later.

#include <Eigen/Core>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <assay/core/tensor_adapter.hpp>
#include <assay/core/tensor_traits.hpp>
#include <assay/core/view.hpp>

namespace assay {
namespace detail {

/// This is never defined. A call of it compiles only for a class derived from `Eigen::DenseBase`.
template <class Derived>
void is_eigen_dense(const Eigen::DenseBase<Derived>*);

/// A dense Eigen object or expression, or a class derived from one.
template <class X>
concept eigen_dense = requires(const X* x) { detail::is_eigen_dense(x); };

/// Whether Eigen claims direct access to this kind of expression, but cannot supply it.
template <class X>
inline constexpr bool eigen_misreports_memory = false;

/// Eigen 3.4.0 computes the outer stride of a reshaped object as if the inner one were 1.
template <class Nested, int rows, int columns, int order>
inline constexpr bool eigen_misreports_memory<Eigen::Reshaped<Nested, rows, columns, order>> =
    rows != 1 && columns != 1 && Nested::InnerStrideAtCompileTime != 1;

/// The `data()` of `real()` or `imag()` compiles only if one index can reach every coefficient.
template <class Part, class Nested>
inline constexpr bool eigen_misreports_memory<Eigen::CwiseUnaryView<Part, Nested>> =
    (Eigen::internal::evaluator<Nested>::Flags & Eigen::LinearAccessBit) == 0;

/// Returns whether `data()` and the strides locate the coefficients. A transpose, a block and the
/// like take theirs from the expression beneath, so that must be sound too.
template <class X>
consteval bool eigen_has_sound_strides() {
    if constexpr ((X::Flags & Eigen::DirectAccessBit) == 0 || eigen_misreports_memory<X>) {
        return false;
    } else if constexpr (requires(const X& x) { x.nestedExpression(); }) {
        return eigen_has_sound_strides<
            std::remove_cvref_t<decltype(std::declval<const X&>().nestedExpression())>>();
    }
    return true;
}

/// An Eigen type whose coefficients lie in memory with a fixed stride on each axis: a matrix, an
/// array, a map or a `Ref`, or a block, transpose or diagonal of one.
template <class X>
concept eigen_stored =
    eigen_dense<X> && eigen_has_sound_strides<X>() && requires(const X& x) { x.data(); };

/// Returns the shape of `x`. A type that is a vector at compile time has one axis. Any other has
/// two, even if it has a single column.
template <class X>
extents eigen_shape(const X& x) {
    return X::IsVectorAtCompileTime ? extents{x.size()} : extents{x.rows(), x.cols()};
}

/// Makes a lazy, read-only tensor of any other Eigen expression. The whole expression is evaluated
/// into a temporary, since a product is slow to compute one coefficient at a time.
template <class X>
    requires(eigen_dense<X> && !eigen_stored<X>)
struct tensor_traits<X> {
    using value_type = typename X::Scalar;
    static constexpr bool is_stored = false;
    static constexpr bool is_borrowed = true;
    static constexpr std::size_t rank = X::IsVectorAtCompileTime ? 1 : 2;

    /// Holds the evaluated expression, and steps through it in row-major order.
    struct iterator {
        typename X::PlainObject values;
        Eigen::Index row = 0;
        Eigen::Index column = 0;

        const value_type& operator*() const { return values(row, column); }

        iterator& operator++() {
            if (++column == values.cols()) {
                column = 0;
                ++row;
            }
            return *this;
        }
    };

    static extents shape(const X& x) { return eigen_shape(x); }
    static iterator begin(const X& x) { return {evaluated(x)}; }
    static typename X::PlainObject evaluated(const X& x) { return x; }
    static typename X::PlainObject copy(const X& x) { return x; }
};

}  // namespace detail

/// Makes a tensor of an Eigen matrix, array, map, block or transpose, with no copy. Its shape is
/// (rows, cols), or (size) for a type that is a vector at compile time, and positions are row-major
/// whatever the storage order. It can be an output if Eigen would let you assign to it.
///
/// Any other dense expression, such as a sum or a product, can only be an input, and is evaluated
/// into a temporary. So is one whose memory Eigen 3.4.0 does not report rightly: a matrix reshaped
/// from coefficients that may not be adjacent, or the real or imaginary part of a block.
template <detail::eigen_stored X>
struct tensor_adapter<X> {
    /// The number of axes.
    static constexpr std::size_t rank = X::IsVectorAtCompileTime ? 1 : 2;

    /// Returns a view of the same coefficients.
    template <class Self>
    static auto view(Self& x) {
        constexpr bool is_lvalue = (X::Flags & Eigen::LvalueBit) != 0 && !std::is_const_v<Self>;
        const auto data = [&] {
            if constexpr (is_lvalue) {
                return x.data();
            } else {
                return static_cast<const typename X::Scalar*>(std::as_const(x).data());
            }
        }();
        if constexpr (X::IsVectorAtCompileTime) {
            return assay::view(data, {x.size()}, {x.innerStride()});
        } else {
            return assay::view(data, {x.rows(), x.cols()}, {x.rowStride(), x.colStride()});
        }
    }

    /// Returns a matrix or an array with the same coefficients. A graph keeps that in place of a
    /// map or a block, whose memory may not last.
    static typename X::PlainObject copy(const X& x)
        requires(!std::derived_from<X, typename X::PlainObject>)
    {
        return x;
    }
};

namespace detail {

/// Eigen's 16-bit floats have the same bits as `float16` and `bfloat16`, and are read as those.
template <>
struct own_type<Eigen::half> : own_type<float16> {};
template <>
struct own_type<Eigen::bfloat16> : own_type<bfloat16> {};

}  // namespace detail

}  // namespace assay
