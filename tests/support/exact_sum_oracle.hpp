#pragma once

// Exact sums of doubles and integers and of their squares, by schoolbook arithmetic and none of the
// library's code.

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

namespace support {

/// A binary fraction with a counter for each place, which the C library rounds from its digits.
class exact_sum {
public:
    void add(double x, int power = 1) {
        if (!std::isfinite(x)) {
            nonfinite_ += power == 1 ? x : x * x;
            return;
        }
        int exponent = 0;
        const auto whole =
            static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(x), &exponent), 53));
        add_digits(whole, exponent - 53, x < 0, power);
    }

    /// Adds `whole` times 2^`exponent`, with this sign, to the `power`.
    void add_digits(std::uint64_t whole, int exponent, bool is_negative, int power) {
        __extension__ using wide = unsigned __int128;
        const int first_place = power * exponent + lowest;
        const int sign = power == 1 && is_negative ? -1 : 1;
        auto place = static_cast<std::size_t>(first_place);
        for (wide rest = wide{whole} * (power == 1 ? 1 : whole); rest != 0; rest >>= 1, ++place) {
            places_[place] += (rest & 1) != 0 ? sign : 0;
        }
    }

    [[nodiscard]] double rounded() const {
        if (!std::isfinite(nonfinite_)) {
            return nonfinite_;
        }
        for (const int sign : {1, -1}) {
            std::string digits(places_.size() / 4, '0');
            std::int64_t carry = 0;
            for (std::size_t i = 0; i < places_.size(); i += 4, carry >>= 4) {
                carry += sign * (places_[i] + 2 * places_[i + 1] + 4 * places_[i + 2] +
                                 8 * places_[i + 3]);
                digits[digits.size() - 1 - i / 4] = "0123456789abcdef"[carry & 15];
            }
            if (carry == 0) {
                return sign * std::strtod(("0x" + digits + "p-" + std::to_string(lowest)).c_str(),
                                          nullptr);
            }
        }
        return std::nan("");
    }

private:
    static constexpr int lowest = 2300;
    std::vector<std::int64_t> places_ = std::vector<std::int64_t>(4500);
    double nonfinite_ = 0;
};

}  // namespace support
