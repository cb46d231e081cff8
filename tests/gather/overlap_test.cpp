#include "../support/ragged.hpp"

namespace overlap_test {

using namespace support;

namespace {

using ints = std::vector<int>;

/// Three outputs of two examples and the length 2, somewhere in one array.
struct outputs {
    ints memory = ints(40, -1);
    ints uses = ints(40);
    std::vector<assay::tensor_view<int>> views;

    void add(std::int64_t start, std::int64_t example_stride, std::int64_t row_stride) {
        views.push_back(assay::view(memory.data() + start, {2, 2}, {example_stride, row_stride}));
        for (const std::int64_t offset :
             {std::int64_t{0}, row_stride, example_stride, example_stride + row_stride}) {
            ++*(uses.begin() + start + offset);
        }
    }

    [[nodiscard]] bool overlap() const { return std::ranges::max(uses) > 1; }

    bool is_refused() {
        try {
            assay::dense_gatherer{{2, 2, 2}}.into(assay::scalar{}, views, ints{1, 2, 3},
                                                  range_list<int>{3, ints(12, 0)}.view());
            return false;
        } catch (const assay::error& refusal) {
            CHECK_HOLDS(refusal.what(), "] overlaps rows[");
            CHECK(memory == ints(40, -1));
            return true;
        }
    }
};

}  // namespace

TEST_CASE("blocks of one matrix and contiguous outputs are refused exactly if they overlap") {
    engine random{1};
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        const auto step = static_cast<std::int64_t>(3 + random() % 6);
        const std::array<std::array<std::int64_t, 2>, 4> strides{
            {{step, 1}, {1, step}, {-step, -1}, {2, 1}}};
        outputs all;
        for (int f = 0; f < 3; ++f) {
            const auto [example_stride, row_stride] = strides[round % 2 == 0 ? 0 : random() % 4];
            all.add(static_cast<std::int64_t>(10 + random() % (round % 4 == 0 ? 7 : 18)),
                    example_stride, row_stride);
        }
        REQUIRE(all.is_refused() == all.overlap());
        refused += all.overlap() ? 1 : 0;
    }
    CHECK((refused > 100 && refused < 900));
}

TEST_CASE("outputs that interleave in any way without overlapping are accepted") {
    engine random{2};
    for (int round = 0; round < 1000; ++round) {
        outputs all;
        for (int f = 0; f < 3; ++f) {
            all.add(static_cast<std::int64_t>(random() % 20),
                    static_cast<std::int64_t>(4 + random() % 9),
                    static_cast<std::int64_t>(1 + random() % 3));
        }
        REQUIRE((all.overlap() || !all.is_refused()));
    }
}

}  // namespace overlap_test
