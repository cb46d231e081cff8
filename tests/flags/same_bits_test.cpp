// Built once for each set of flags in the promise. The inputs come from integers alone, so every
// build must reach the same fingerprint.

#include "../support/common.hpp"

namespace same_bits_test {

using namespace support;

namespace {

class fingerprint {
public:
    template <class Range>
    void add(const Range& values) {
        sum_ += assay::digest(assay::scalar{}, values, {.offset = position_});
        position_ += values.size();
    }

    template <class Histogram>
    void add_histogram(const Histogram& h) {
        add(h.edges());
        add(slots_of(h));
    }

    [[nodiscard]] std::uint64_t value() const { return sum_; }

private:
    std::uint64_t sum_ = 0;
    std::uint64_t position_ = 0;
};

template <class T, class Backend>
std::uint64_t fingerprint_of(const Backend& exec) {
    engine random{1};
    const auto number = [&] { return static_cast<double>(random() >> 11) * 0x1p-50; };  // in [0, 8)
    fingerprint result;
    for (int round = 0; round < 20; ++round) {
        const double low = number();
        const double high = 8 + number();
        const std::uint64_t bins = 1 + random() % 500;
        assay::histogram<T> linear{bins, -low, high};
        assay::histogram<T, assay::logarithmic> logarithmic{bins, low, high};
        std::vector<T> x(linear.edges().begin(), linear.edges().end());
        x.insert(x.end(), logarithmic.edges().begin(), logarithmic.edges().end());
        std::generate_n(std::back_inserter(x), 3000, [&] { return static_cast<T>(number()); });

        result.add_histogram(linear.add(exec, x));
        result.add_histogram(logarithmic.add(exec, x));
        result.add_histogram(assay::self_binning_histogram(exec, {.bins = bins}, x));
        result.add_histogram(
            assay::self_binning_histogram<assay::logarithmic>(exec, {.bins = bins}, x));
        const assay::summary s = assay::summarize(exec, x);
        result.add(doubles{s.min, s.max, linear.quantile(0.37)});
        result.add(counts{assay::digest(exec, x)});
    }
    return result.value();
}

}  // namespace

TEST_CASE_TEMPLATE("edges, counts and digests do not depend on compiler flags", Backend, BACKENDS) {
    CHECK(fingerprint_of<float>(Backend{}) == 15236603764893388073U);
    CHECK(fingerprint_of<double>(Backend{}) == 10034093568582593511U);
}

}  // namespace same_bits_test
