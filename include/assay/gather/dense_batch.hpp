#pragma once

// One batch of a dense gather: its checks, its rows and its counts.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/adapt/result.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/integer.hpp>
#include <assay/gather/array_arguments.hpp>
#include <assay/gather/checks.hpp>
#include <assay/gather/dense_rows.hpp>
#include <assay/gather/overlap.hpp>

namespace assay {

/// The length of each feature of a dense gather, which is the number of rows in each of its ranges.
class feature_lengths {
public:
    /// Copies a braced list. Throws `error` unless each length is positive and below 2^63.
    feature_lengths(std::initializer_list<integer<std::int64_t>> lengths) { take(lengths); }

    /// Copies a range of integers. Throws `error` unless each length is positive and below 2^63.
    template <detail::integer_range Lengths>
    feature_lengths(const Lengths& lengths) {
        take(lengths);
    }

    /// Returns the lengths, in the order of the features.
    [[nodiscard]] std::span<const std::int64_t> values() const {
        return {values_.data(), values_.size()};
    }

private:
    template <class Lengths>
    void take(const Lengths& lengths) {
        for (const integer<std::int64_t> length : lengths) {
            if (!length.fits() || length < 1) {
                detail::fail("the length of feature ", values_.size(), " is ", length.text(),
                             ", but must be positive and below 2^63");
            }
            values_.push_back(length);
        }
    }

    std::vector<std::int64_t> values_;
};

namespace detail {

/// A random-access list of writable tensors of T, into which `dense_gatherer::into` can gather.
template <class Rows, class T>
concept rows_of = std::ranges::random_access_range<Rows> && std::ranges::sized_range<Rows> &&
                  output_of<std::ranges::range_reference_t<Rows>, T>;

inline no_keys keys_or_none() { return {}; }

template <class Keys>
const Keys& keys_or_none(const Keys& keys) {
    return keys;  // NOLINT(*-return-const-ref-from-parameter): used within the caller's expression
}

/// Checks that there is a sort key for each row of the data, and holds the keys in the form that
/// `dense_plan` takes. The specialisation for `no_keys` holds nothing.
template <class Keys>
class key_input {
public:
    key_input(const Keys& keys, std::string_view call, std::int64_t data_size,
              std::string_view noun)
        : keys_{keys, call, "keys", "1-D"} {
        if (keys_->shape[0] != data_size) {
            fail(call, ": there are ", keys_->shape[0], " keys, but data has ",
                 counted(static_cast<std::uint64_t>(data_size), noun));
        }
    }

    [[nodiscard]] auto plan() const { return *keys_; }
    [[nodiscard]] address_range memory() const { return *keys_; }

private:
    array_input<stored_t<Keys>, 1> keys_;
};

template <>
class key_input<no_keys> {
public:
    key_input(no_keys, std::string_view, std::int64_t, std::string_view) {}

    static no_keys plan() { return {}; }
    static address_range memory() { return {}; }
};

/// Checks and runs the batches of a dense gather. It keeps its working memory from one batch to the
/// next, so that a repeated call need not allocate.
class dense_batch {
public:
    explicit dense_batch(const feature_lengths& lengths) {
        for (const std::int64_t length : lengths.values()) {
            features_.push_back({.length = length});
        }
    }

    /// Returns the features, with their counts from the latest batch alone.
    [[nodiscard]] const std::vector<dense_feature>& features() const { return features_; }

    void check_features(std::string_view call, std::uint64_t count) const {
        if (count != features_.size()) {
            fail(call, ": ranges has ", counted(count, "feature"), ", but there are lengths for ",
                 features_.size());
        }
    }

    /// Gathers one batch into `rows`. A `dense_rows` is resized to fit, and any other list of
    /// tensors must already have the right shapes.
    template <backend Backend, class Rows, class T, class Index, class Keys>
    void gather(const Backend& exec, Rows& rows, const ragged<T, Index>& input,
                const Keys& given_keys) {
        check_side<Backend, std::ranges::range_value_t<Rows>>();
        if constexpr (tensor<Keys>) {
            check_side<Backend, Keys>();
        }
        check_features(input.call, input.features());
        const key_input<Keys> keys{given_keys, input.call, input.data->shape[0], input.data.noun()};
        // The tensors of a result own their memory, so they cannot overlap each other.
        constexpr std::size_t rank = data_rank_in<std::ranges::range_value_t<Rows>>;
        constexpr bool is_result = std::same_as<Rows, dense_rows<plain_t<T>, Backend, rank>>;
        footprints_.clear();
        for (std::size_t f = 0; f < std::ranges::size(rows); ++f) {
            const strided_output<T> output{at(rows, f), "a row tensor"};
            const strided<T>& memory = output.layout;
            const address_range addresses = memory;
            const auto under =
                addresses.overlaps(keys.memory()) ? "keys" : input.overlapped_input(addresses);
            if (!under.empty()) {
                fail(input.call, ": rows[", f, "] overlaps ", under, " in memory");
            }
            if (!is_result && memory.size() > 0) {
                footprints_.push_back(footprint::of(memory, f));
            }
        }
        if constexpr (is_result) {
            resize<rank>(exec, rows, input);
        }
        set_outputs(rows, input);
        if (const auto both = find_overlap(footprints_)) {
            fail(input.call, ": rows[", both->first, "] overlaps rows[", both->second,
                 "] in memory");
        }
        gather_dense(exec, dense_plan<Index, decltype(keys.plan())>{
                               *input.data, *input.ranges, keys.plan(), features_, &scratch_});
    }

private:
    template <class Rows>
    static auto& at(Rows& rows, std::size_t f) {
        return std::ranges::begin(rows)[static_cast<std::ptrdiff_t>(f)];
    }

    /// The `data_rank` of the `dense_rows` that holds tensors of this type, if one does.
    template <class X>
    static constexpr std::size_t data_rank_in =
        device_memory<X> || data_rank_for<X> == any_rank
            ? data_rank_for<X>
            : std::max<std::size_t>(data_rank_for<X>, 2) - 1;

    /// Whether `x` has the shape of a feature's output.
    template <class X, class T, class Index>
    static bool fits(const X& x, const dense_feature& feature, const ragged<T, Index>& input) {
        const auto& shape = traits_t<X>::shape(x);
        return shape.size() >= 2 && std::cmp_equal(shape[0], input.examples()) &&
               std::cmp_equal(shape[1], feature.length) &&
               row_shape_of(x, 2) == input.data.row_shape();
    }

    template <std::size_t data_rank, backend Backend, class Rows, class T, class Index>
    void resize(const Backend& exec, Rows& rows, const ragged<T, Index>& input) const {
        if (host_backend<Backend> && data_rank != any_rank &&
            data_rank != input.data.row_shape().size() + 1) {
            fail(input.call, ": rows is a dense_rows for data of rank ", data_rank,
                 ", but data has the shape ", shape_text(input.shape_for({input.data->shape[0]})));
        }
        for (const dense_feature& feature : features_) {
            size_of_result<T>(input.shape_for({input.examples(), feature.length}));
        }
        rows.resize(features_.size());
        for (std::size_t f = 0; f < rows.size(); ++f) {
            if (!fits(rows[f], features_[f], input)) {
                rows[f] = make_result<plain_t<T>, rank_plus(data_rank, 1)>(
                    exec, input.shape_for({input.examples(), features_[f].length}));
            }
        }
    }

    /// Checks the number and the shapes of `rows`, points each feature at its own tensor, and sets
    /// its counts to 0.
    template <class Rows, class T, class Index>
    void set_outputs(Rows& rows, const ragged<T, Index>& input) {
        if (std::ranges::size(rows) != features_.size()) {
            fail(input.call, ": rows has ", counted(std::ranges::size(rows), "tensor"),
                 ", but there are ", counted(features_.size(), "feature"));
        }
        layouts_.clear();
        for (std::size_t f = 0; f < features_.size(); ++f) {
            auto& output = at(rows, f);
            const std::int64_t length = features_[f].length;
            if (!fits(output, features_[f], input)) {
                check_shape(output, input.call, joined("rows[", f, "]"),
                            input.shape_for({input.examples(), length}));
            }
            const row_layout* layout = nullptr;
            if (const std::optional<row_layout> scattered = scattered_layout_of(output, 2)) {
                layouts_.reserve(features_.size());  // so that earlier layouts never move
                layout = &layouts_.emplace_back(*scattered);
            }
            const auto target =
                rows_at<2>(first_byte_of(data_of(output)), output, input.data->row_size, layout);
            features_[f] = {length, target.data, target.strides[0], target.strides[1], layout};
        }
    }

    std::vector<dense_feature> features_;
    std::vector<row_layout> layouts_;
    std::vector<footprint> footprints_;
    std::vector<keyed_place> scratch_;
};

}  // namespace detail
}  // namespace assay
