#pragma once

// Ragged batches, and what gathering them must give, in plain loops over vectors.

#include <array>
#include <cstring>
#include <numeric>

#include "common.hpp"

namespace support {

/// `flat` holds a start and a length for each feature of each example.
template <class Index>
struct range_list {
    std::size_t features = 1;
    std::vector<Index> flat{};

    [[nodiscard]] std::size_t examples() const { return flat.size() / 2 / features; }
    [[nodiscard]] auto view() const { return assay::view(flat.data(), {examples(), features, 2}); }

    void add(std::integral auto start, std::integral auto length) {
        flat.push_back(static_cast<Index>(start));
        flat.push_back(static_cast<Index>(length));
    }

    template <class Data>
    [[nodiscard]] auto slice(const Data& data, std::size_t example, std::size_t feature) const {
        const Index* const pair = &flat[2 * (example * features + feature)];
        const auto first = data.begin() + (pair[1] == 0 ? 0 : pair[0]);
        return std::vector(first, first + pair[1]);
    }
};

/// Ranges anywhere in `size` values, often at either end. Empty ones get any start at all.
template <class Index, class Length>
range_list<Index> random_ranges(engine& random, std::size_t examples, std::size_t features,
                                std::size_t size, Length length_of_feature) {
    range_list<Index> ranges{features};
    for (std::size_t i = 0; i < examples * features; ++i) {
        const std::size_t length = std::min<std::size_t>(length_of_feature(i % features), size);
        const std::size_t last = size - length;
        const std::array<std::size_t, 4> starts{0, last, last - std::min(last, random() % 70),
                                                random() % (last + 1)};
        ranges.add(length == 0 ? random() : starts[std::min<std::size_t>(random() % 8, 3)], length);
    }
    return ranges;
}

template <class T>
std::vector<T> any_bytes(engine& random, std::size_t size) {
    std::vector<T> values(size);
    for (std::byte& byte : std::as_writable_bytes(std::span{values})) {
        byte = static_cast<std::byte>(random());
    }
    return values;
}

template <class A, class B>
bool same_bytes(const A& a, const B& b) {
    return a.size() == b.size() &&
           (a.size() == 0 || std::memcmp(a.data(), b.data(), a.size() * sizeof *a.data()) == 0);
}

template <class T, class Index>
struct expected_gather {
    std::vector<T> values;
    std::vector<Index> lengths;

    void append(const std::vector<T>& more) {
        values.insert(values.end(), more.begin(), more.end());
    }
};

template <class Data, class Index>
auto expected_flat(const Data& data, const range_list<Index>& ranges) {
    expected_gather<typename Data::value_type, Index> result;
    for (std::size_t example = 0; example < ranges.examples(); ++example) {
        const std::size_t before = result.values.size();
        for (std::size_t feature = 0; feature < ranges.features; ++feature) {
            result.append(ranges.slice(data, example, feature));
        }
        result.lengths.push_back(static_cast<Index>(result.values.size() - before));
    }
    return result;
}

template <class Data, class Index, class T>
auto expected_padded(const Data& data, const range_list<Index>& ranges,
                     const assay::padding<T>& padding) {
    expected_gather<T, Index> result;
    const std::int64_t width = padding.width;
    for (std::size_t i = 0; i < ranges.examples() * ranges.features; ++i) {
        std::vector<T> row = ranges.slice(data, i / ranges.features, i % ranges.features);
        result.lengths.push_back(static_cast<Index>(row.size()));
        if (padding.keep_last && std::ssize(row) > width) {
            row.erase(row.begin(), row.end() - width);
        }
        row.resize(std::min(row.size(), static_cast<std::size_t>(width)));
        row.insert(padding.pad_left ? row.begin() : row.end(),
                   static_cast<std::size_t>(width) - row.size(), padding.fill);
        result.append(row);
    }
    return result;
}

template <class T>
struct expected_feature {
    std::vector<T> rows;
    assay::feature_stats stats;
};

template <class Data, class Index, class... Keys>
auto expected_dense(const Data& data, const range_list<Index>& ranges, std::size_t feature,
                    std::size_t length, const Keys&... keys) {
    expected_feature<typename Data::value_type> result;
    result.rows.resize(ranges.examples() * length);
    for (std::size_t example = 0; example < ranges.examples(); ++example) {
        const auto row = ranges.slice(data, example, feature);
        if (row.size() != length) {
            ++(row.empty() ? result.stats.empty : result.stats.mismatched);
            continue;
        }
        std::vector<std::size_t> order(length);
        std::iota(order.begin(), order.end(), 0);
        [[maybe_unused]] const auto sort_by = [&](const auto& own) {
            std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{own[i], i}; });
        };
        (sort_by(ranges.slice(keys, example, feature)), ...);
        for (std::size_t i = 0; i < length; ++i) {
            result.rows[example * length + i] = row[order[i]];
        }
    }
    return result;
}

/// Gathers with no limits, and compares every row and count.
template <class Backend, class Data, class Index, class... Keys>
void check_dense(const Backend& exec, const Data& data, const range_list<Index>& ranges,
                 const std::vector<std::size_t>& lengths, const Keys&... keys) {
    assay::dense_gatherer gather{lengths, {.max_mismatched_ratio = 1}};
    const auto rows = gather(exec, data, ranges.view(), keys...);
    REQUIRE(rows.size() == lengths.size());
    for (std::size_t feature = 0; feature < lengths.size(); ++feature) {
        INFO("length ", lengths[feature]);
        const auto expected = expected_dense(data, ranges, feature, lengths[feature], keys...);
        REQUIRE(same_bytes(rows[feature], expected.rows));
        REQUIRE(gather.stats()[feature] == expected.stats);
    }
}

}  // namespace support
