#pragma once

// Exact quantiles by sorting, with none of the library's arithmetic.

#include <cmath>
#include <cstring>

#include "common.hpp"

namespace support {

/// The bits of each value, which tell -0 from +0.
template <class T>
counts bits_of_each(const std::vector<T>& values) {
    counts bits(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        bits[i] = std::bit_cast<assay::detail::unsigned_of_size<sizeof(T)>>(T{values[i]});
    }
    return bits;
}

/// Returns `count` shares from 0 to 1, out of order. Their products with a size are exact.
inline doubles spread_shares(std::size_t count) {
    doubles q(count);
    for (std::size_t i = 0; i < count; ++i) {
        q[i] = static_cast<double>(i * 1024 / (count - 1)) / 1024;  // NOLINT(*-integer-division)
    }
    std::rotate(q.begin(), q.begin() + std::ssize(q) / 3, q.end());
    return q;
}

template <class T>
class quantile_oracle {
public:
    quantile_oracle(const std::vector<T>& values, bool abs) {
        sorted_.reserve(values.size());
        for (const T value : values) {
            if (const auto number = static_cast<long double>(assay::detail::widened(value));
                !std::isnan(number)) {
                sorted_.push_back(abs && std::signbit(number) ? entry{-number, negated(value)}
                                                              : entry{number, value});
            }
        }
        std::sort(sorted_.begin(), sorted_.end(), [](const entry& a, const entry& b) {
            return a.number != b.number ? a.number < b.number
                                        : std::signbit(a.number) && !std::signbit(b.number);
        });
    }

    [[nodiscard]] bool empty() const { return sorted_.empty(); }

    /// The bits of the quantiles. Each `q * n` must be exact, or far from a whole number.
    [[nodiscard]] counts at(const doubles& q) const {
        std::vector<T> values(q.size());
        for (std::size_t i = 0; i < q.size(); ++i) {
            const double rank = std::ceil(q[i] * static_cast<double>(sorted_.size()));
            values[i] = sorted_[static_cast<std::size_t>(std::max(rank, 1.0)) - 1].value;
        }
        return bits_of_each(values);
    }

private:
    struct entry {
        long double number;
        T value;
    };

    static T negated(T value) {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(0 - static_cast<std::uint64_t>(value));
        } else {
            return static_cast<T>(-assay::detail::widened(value));
        }
    }

    std::vector<entry> sorted_;
};

}  // namespace support
