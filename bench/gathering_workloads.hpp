#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace bench {

struct ragged_shape {
    std::size_t examples = 512;
    std::size_t features = 32;
    /// Feature f has the length `shortest + f * 7 % 16`, unless every range draws its own.
    int shortest = 1;
    bool random_lengths = false;
    /// Keys are ids of this many bits.
    int key_bits = 20;
    /// Whether a tenth of the ranges are empty.
    bool has_empty = true;
};

/// The ranges tile `data` in shuffled order.
struct ragged_batch {
    std::size_t examples;
    std::vector<int> lengths;
    std::vector<std::int32_t> ranges;
    std::vector<float> data;
    std::vector<std::int64_t> keys;

    explicit ragged_batch(const ragged_shape& shape)
        : examples{shape.examples}, ranges(shape.examples * shape.features * 2) {
        for (std::size_t f = 0; f < shape.features; ++f) {
            lengths.push_back(shape.shortest + static_cast<int>(f * 7 % 16));
        }
        std::mt19937_64 random{1};
        std::vector<std::size_t> order(ranges.size() / 2);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, random);
        std::int32_t size = 0;
        for (const std::size_t i : order) {
            const int length = lengths[(shape.random_lengths ? random() : i) % lengths.size()];
            ranges[2 * i] = size;
            size += ranges[2 * i + 1] = random() % 10 == 0 && shape.has_empty ? 0 : length;
        }
        data.assign(static_cast<std::size_t>(size), 1);
        keys.resize(data.size());
        std::ranges::generate(keys, [&] { return random() >> (64 - shape.key_bits); });
    }
};

}  // namespace bench
