// Gathers of data with several axes, in every layout, against plain loops over its elements.

#include "tested.hpp"

namespace gathered_rows_conformance {

using namespace support;

namespace {

using ints = std::vector<int>;

enum class order : std::uint8_t { packed, spaced_rows, misaligned, reversed, column_major };

/// Lays out a tensor whose first `leading` axes count its rows. `room` receives the number of
/// elements that it needs.
layout laid_out(const assay::extents& shape, std::size_t leading, order how, std::size_t& room) {
    layout placed{how == order::misaligned ? 1 : 0, shape, shape};
    std::int64_t stride = 1;
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const std::size_t axis = how == order::column_major ? i : shape.size() - 1 - i;
        stride += how == order::spaced_rows && axis + 1 == leading ? 4 : 0;
        placed.strides[axis] = stride;
        if (how == order::reversed && axis % 2 == 0 && shape[axis] > 0) {
            placed.strides[axis] = -stride;
            placed.start += stride * (shape[axis] - 1);
        }
        stride *= std::max<std::int64_t>(shape[axis], 1);
    }
    room = static_cast<std::size_t>(stride) + 1;
    return placed;
}

/// Returns the index in memory of each element, in row-major order.
std::vector<std::size_t> indices_of(const layout& placed) {
    std::vector<std::size_t> all{static_cast<std::size_t>(placed.start)};
    for (std::size_t axis = 0; axis < placed.shape.size(); ++axis) {
        const auto extent = static_cast<std::size_t>(placed.shape[axis]);
        std::vector<std::size_t> finer(all.size() * extent);
        for (std::size_t i = 0; i < finer.size(); ++i) {
            finer[i] =
                all[i / extent] + i % extent * static_cast<std::size_t>(placed.strides[axis]);
        }
        all = std::move(finer);
    }
    return all;
}

/// One batch. The plain loops gather the numbers of its rows, from 1, with 0 for the fill.
template <class T>
class batch {
public:
    batch(const tested& exec, const assay::extents& row_shape, std::vector<std::size_t> lengths,
          order of_data, order of_outputs)
        : exec_{exec},
          row_shape_{row_shape},
          lengths_{std::move(lengths)},
          order_{of_outputs},
          numbers_(lengths_.back() + 9) {
        std::iota(numbers_.begin(), numbers_.end(), 1);
        std::size_t room = 0;
        data_ =
            laid_out(assay::detail::followed_by({numbers_.size()}, row_shape), 1, of_data, room);
        memory_ = any_bytes<T>(random_, room);
        list_ = random_ranges<int>(
            random_, 5, lengths_.size(), numbers_.size(),
            [&](std::size_t f) { return random_() % 3 > 0 ? lengths_[f] : random_() % 3; });
    }

    void check_flat() {
        const auto expected = expected_flat(numbers_, list_);
        output values{*this, {expected.values.size()}};
        auto totals = sent(exec_, ints(5));
        const auto memory = sent(exec_, memory_);
        assay::gather_ranges_into(exec_, values.view(), totals, data_.on_tested(memory),
                                  sent(exec_, list_.view()));
        values.check(expected.values, T{});
        REQUIRE(same_bytes(fetched(exec_, totals), expected.lengths));
    }

    void check_padded(std::size_t width, bool keep_last, bool pad_left) {
        const auto expected =
            expected_padded(numbers_, list_, assay::padding<int>{width, 0, keep_last, pad_left});
        output values{*this, {5, lengths_.size(), width}};
        auto sizes = sent(exec_, ints(expected.lengths.size()));
        const auto memory = sent(exec_, memory_);
        assay::gather_padded_into(exec_, values.view(),
                                  view_at(sizes.data(), {5, lengths_.size()}, {lengths_.size(), 1}),
                                  data_.on_tested(memory), sent(exec_, list_.view()),
                                  {width, memory_.back(), keep_last, pad_left});
        values.check(expected.values, memory_.back());
        REQUIRE(same_bytes(fetched(exec_, sizes), expected.lengths));
    }

    void check_keyed() {
        ints keys(numbers_.size());
        std::ranges::generate(keys, [&] { return static_cast<int>(random_() % 20); });
        check_dense(keys);
    }

    template <class... Keys>
    void check_dense(const Keys&... keys) {
        std::vector<output> outputs;
        std::vector<decltype(outputs[0].view())> views;
        outputs.reserve(lengths_.size());
        views.reserve(lengths_.size());
        for (const std::size_t length : lengths_) {
            views.push_back(outputs.emplace_back(*this, assay::extents{5, length}).view());
        }
        const auto memory = sent(exec_, memory_);
        assay::dense_gatherer gather{lengths_};
        gather.into(exec_, views, data_.on_tested(memory), sent(exec_, list_.view()),
                    sent(exec_, keys)...);
        for (std::size_t f = 0; f < lengths_.size(); ++f) {
            const auto expected = expected_dense(numbers_, list_, f, lengths_[f], keys...);
            outputs[f].check(expected.rows, T{});
            REQUIRE(gather.stats()[f] == expected.stats);
        }
    }

private:
    /// An output amid random bytes, which must stay as they are.
    class output {
    public:
        output(batch& whole, const assay::extents& leading) : whole_{&whole} {
            std::size_t room = 0;
            placed_ = laid_out(assay::detail::followed_by(leading, whole.row_shape_),
                               leading.size(), whole.order_, room);
            before_ = any_bytes<T>(whole.random_, room);
            memory_ = sent(whole.exec_, before_);
        }

        auto view() { return placed_.on_tested(memory_); }

        void check(const ints& numbers, const T& fill) const {
            const std::vector<std::size_t> sources = indices_of(whole_->data_);
            const std::vector<std::size_t> targets = indices_of(placed_);
            const std::size_t width = sources.size() / whole_->numbers_.size();
            REQUIRE(targets.size() == numbers.size() * width);
            std::vector<T> expected = before_;
            for (std::size_t i = 0; i < targets.size(); ++i) {
                const auto number = static_cast<std::size_t>(numbers[i / width]);
                expected[targets[i]] =
                    number == 0 ? fill : whole_->memory_[sources[(number - 1) * width + i % width]];
            }
            REQUIRE(same_bytes(fetched(whole_->exec_, memory_), expected));
        }

    private:
        batch* whole_;
        layout placed_{};
        std::vector<T> before_;
        decltype(sent(std::declval<tested>(), std::declval<const std::vector<T>&>())) memory_;
    };

    tested exec_;
    engine random_{1};
    assay::extents row_shape_;
    std::vector<std::size_t> lengths_;
    order order_;
    ints numbers_;
    layout data_{};
    std::vector<T> memory_;
    range_list<int> list_;
};

template <class T>
void check_rows(const assay::extents& row_shape, const std::vector<std::size_t>& lengths,
                order of_data, order of_outputs) {
    INFO("rows of ", assay::detail::shape_text(row_shape), ", orders ", static_cast<int>(of_data),
         " and ", static_cast<int>(of_outputs));
    batch<T> one{each_tested().back(), row_shape, lengths, of_data, of_outputs};
    one.check_flat();
    one.check_padded(2, true, false);
    one.check_padded(3, false, true);
    one.check_padded(lengths.back(), true, true);
    one.check_dense();
    one.check_keyed();
}

}  // namespace

// These are the element types of gathering_test.cpp. Rows of the second can have any size.
TEST_CASE_TEMPLATE("rows of every size and layout are gathered", T, int,
                   std::array<std::uint8_t, 3>) {
    using enum order;
    for (const assay::extents& row_shape :
         std::vector<assay::extents>{{}, {1}, {2}, {3}, {4}, {7}, {16}, {2, 3}, {0}, {3, 0}}) {
        for (const auto& [of_data, of_outputs] : {std::pair{packed, packed},
                                                  {spaced_rows, packed},
                                                  {packed, spaced_rows},
                                                  {misaligned, packed},
                                                  {packed, misaligned},
                                                  {column_major, packed},
                                                  {packed, reversed},
                                                  {reversed, column_major}}) {
            check_rows<T>(row_shape, {1, 3, 70}, of_data, of_outputs);
        }
    }
    check_rows<T>({2, 2, 2, 2, 2}, {2, 5}, reversed, column_major);
}

TEST_CASE("long rows, and rows in long ranges, are gathered") {
    check_rows<std::array<std::uint8_t, 3>>({2801}, {3}, order::packed, order::packed);
    check_rows<int>({16400}, {2}, order::packed, order::packed);
    check_rows<int>({8200}, {2}, order::column_major, order::packed);
    check_rows<int>({3}, {4097}, order::packed, order::packed);
    check_rows<int>({12}, {500}, order::spaced_rows, order::packed);
}

TEST_CASE("rows without elements cost nothing, however many there are") {
    constexpr std::int64_t many = std::int64_t{1} << 60;
    for (const tested& exec : each_tested()) {
        const auto one = sent(exec, ints{1});
        const auto data = view_at(one.data(), {many, 0}, {many, 1});
        const auto ranges = sent(exec, xt::xarray<std::int64_t>{{{0, many}}, {{5, many / 2}}});
        const auto flat = assay::gather_ranges(exec, data, ranges);
        CHECK(assay::extents{flat.values.shape()} == assay::extents{many + many / 2, 0});
        CHECK(to_vector(fetched(exec, flat.lengths)) == std::vector{many, many / 2});
        const auto padded = assay::gather_padded(exec, data, ranges, {.width = many});
        CHECK(to_vector(fetched(exec, padded.lengths)) == std::vector{many, many / 2});
        assay::dense_gatherer gather{{many}};
        const auto rows = gather(exec, data, ranges, view_at(one.data(), {many}, {0}));
        CHECK(assay::extents{rows[0].shape()} == assay::extents{2, many, 0});
        CHECK(gather.stats()[0].mismatched == 1);
    }
}

}  // namespace gathered_rows_conformance
