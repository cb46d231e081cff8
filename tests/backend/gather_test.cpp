// Every gather against a plain loop, for each size of element and way of moving it.

#include "../support/guarded_page.hpp"
#include "../support/ragged.hpp"

using namespace support;

namespace {

using triple = std::array<std::int32_t, 3>;

/// Elements, and the type of their ranges.
template <class T>
using index_for = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

/// Mostly the feature's length; otherwise empty or one off.
auto mostly(engine& random, const std::vector<std::size_t>& lengths) {
    return [&](std::size_t f) {
        const std::array<std::size_t, 4> choices{0, lengths[f] - 1, lengths[f] + 1, lengths[f]};
        return choices[std::min<std::size_t>(random() % 12, 3)];
    };
}

std::vector<std::size_t> lengths_to(std::size_t last, std::initializer_list<std::size_t> more) {
    std::vector<std::size_t> lengths(last);
    std::iota(lengths.begin(), lengths.end(), 1);
    lengths.insert(lengths.end(), more);
    return lengths;
}

template <class Backend, class Data, class Index>
void check_flat_and_padded(const Backend& exec, engine& random, const Data& data,
                           const range_list<Index>& ranges, std::size_t width) {
    using T = typename Data::value_type;
    const auto flat = assay::gather_ranges(exec, data, ranges.view());
    const auto expected = expected_flat(data, ranges);
    REQUIRE(same_bytes(flat.values, expected.values));
    REQUIRE(same_bytes(flat.lengths, expected.lengths));
    REQUIRE(assay::gathered_size(exec, ranges.view()) == expected.values.size());

    const assay::padding<T> padding{width, any_bytes<T>(random, 1)[0], random() % 2 == 0,
                                    random() % 2 == 0};
    const auto padded = assay::gather_padded(exec, data, ranges.view(), padding);
    const auto rows = expected_padded(data, ranges, padding);
    REQUIRE(same_bytes(padded.values, rows.values));
    REQUIRE(same_bytes(padded.lengths, rows.lengths));
}

template <class Key>
std::vector<Key> awkward_keys(engine& random, std::size_t size, int kind) {
    using limits = std::numeric_limits<Key>;
    const std::array extremes{
        limits::min(), static_cast<Key>(limits::min() + 1),     static_cast<Key>(-1), Key{0},
        Key{1},        static_cast<Key>(limits::max() / 2 + 1), limits::max()};
    const auto base = static_cast<std::uint64_t>(random());
    std::vector<Key> keys(size);
    for (Key& key : keys) {
        const std::array<Key, 7> choices{
            any_value<Key>(random),
            extremes[random() % extremes.size()],
            static_cast<Key>(base + random() % 5),
            static_cast<Key>(random() % 2001 - 1000),
            static_cast<Key>((random() % 3) << (8 * sizeof(Key) / 2) | random() % 3),
            static_cast<Key>(random() >> random() % 64),
            static_cast<Key>(random() % 2 == 0 ? limits::min() : limits::max())};
        key = choices[static_cast<std::size_t>(kind)];
    }
    return keys;
}

}  // namespace

#define GATHERED_TYPES std::uint8_t, std::int16_t, float, double, triple

TEST_CASE_TEMPLATE("flat and padded gathers equal a plain loop", T, GATHERED_TYPES) {
    engine random{sizeof(T)};
    for (const std::size_t longest : lengths_to(20, {33, 64, 65, 130, 300, 3000})) {
        INFO("lengths to ", longest);
        const auto data = any_bytes<T>(random, longest + random() % 400);
        const auto ranges =
            random_ranges<index_for<T>>(random, random() % 20, 1 + random() % 7, data.size(),
                                        [&](std::size_t) { return random() % (longest + 1); });
        check_flat_and_padded(vectors(), random, data, ranges, longest);
        check_flat_and_padded(vectors(), random, data, ranges, 1 + random() % longest);
        check_flat_and_padded(assay::scalar{}, random, data, ranges, 1 + random() % longest);
    }
}

TEST_CASE_TEMPLATE("a dense gather equals a plain loop at every length", T, GATHERED_TYPES) {
    engine random{sizeof(T)};
    const auto lengths = lengths_to(260 / sizeof(T), {511, 3001});
    const auto data = any_bytes<T>(random, 5000);
    const auto keys = awkward_keys<index_for<T>>(random, data.size(), 3);
    const auto ranges = random_ranges<index_for<T>>(random, 70, lengths.size(), data.size(),
                                                    mostly(random, lengths));
    check_dense(assay::scalar{}, data, ranges, lengths);
    check_dense(vectors(), data, ranges, lengths);
    check_dense(vectors(), data, ranges, lengths, keys);
}

TEST_CASE_TEMPLATE("keys give a stable order, also tied, negative and extreme ones", Key,
                   std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
    engine random{sizeof(Key)};
    const auto lengths = lengths_to(70, {127, 128, 129, 257, 2500});
    const auto data = any_bytes<float>(random, 3000);
    for (int kind = 0; kind < 7; ++kind) {
        INFO("kind of keys ", kind);
        const auto keys = awkward_keys<Key>(random, data.size(), kind);
        const auto ranges = random_ranges<std::int32_t>(random, 19, lengths.size(), data.size(),
                                                        mostly(random, lengths));
        check_dense(vectors(), data, ranges, lengths, keys);
        check_dense(assay::scalar{}, data, ranges, lengths, keys);
    }
}

TEST_CASE("threads and data beyond the cache change nothing") {
    engine random{1};
    const auto lengths = lengths_to(16, {40, 200});
    const auto data = any_bytes<float>(random, 300'000);
    const auto keys = awkward_keys<std::int64_t>(random, data.size(), 0);
    const auto ranges = random_ranges<std::int32_t>(random, 1001, lengths.size(), data.size(),
                                                    mostly(random, lengths));
    for (const int threads : {1, 2, 3}) {
        const auto exec = vectors(threads);
        check_flat_and_padded(exec, random, data, ranges, 9);
        check_dense(exec, data, ranges, lengths);
        check_dense(exec, data, ranges, lengths, keys);
    }
}

TEST_CASE("long ranges of data beyond the near caches are copied exactly") {
    engine random{3};
    const std::vector<std::size_t> lengths{70, 513, 1000, 4097};
    std::vector<float> data(1 << 20);
    std::iota(data.begin(), data.end(), 0.0F);
    const auto ranges = random_ranges<std::int32_t>(random, 40, lengths.size(), data.size(),
                                                    mostly(random, lengths));
    for (const int threads : {1, 2}) {
        check_flat_and_padded(vectors(threads), random, data, ranges, 1001);
        check_dense(vectors(threads), data, ranges, lengths);
    }
    const assay::padding<float> zeros{.width = 600, .pad_left = true};
    CHECK(same_bytes(assay::gather_padded(vectors(), data, ranges.view(), zeros).values,
                     expected_padded(data, ranges, zeros).values));
}

TEST_CASE_TEMPLATE("no gather touches a byte beyond its buffers", T, GATHERED_TYPES) {
    using index = index_for<T>;
    engine random{2};
    const std::array<guarded_page, 4> pages;
    // Each buffer starts at the start of a page, then ends at the end of one.
    for (std::size_t round = 0; round < 160; ++round) {
        const auto place = [&]<class V>(std::size_t page, const std::vector<V>& values) {
            const std::span<std::byte> bytes = pages[page].values<std::byte>();
            void* const at =
                round % 2 == 0 ? bytes.data() : bytes.last(values.size() * sizeof(V)).data();
            const std::span<V> placed{static_cast<V*>(at), values.size()};
            std::ranges::copy(values, placed.begin());
            return placed;
        };
        const std::vector<std::size_t> lengths{1 + round / 2 % 40};
        const std::size_t size = lengths[0] + random() % (round < 80 ? 3 : 250);
        const auto data = place(0, any_bytes<T>(random, size));
        const auto keys = place(1, any_bytes<index>(random, size));
        const auto list =
            random_ranges<index>(random, 1 + random() % 8, 1, size, mostly(random, lengths));
        const std::size_t examples = list.examples();
        const auto ranges = assay::view(place(2, list.flat).data(), {examples, 1, 2});
        std::vector<index> totals(examples);

        const auto expected = expected_flat(data, list).values;
        const auto values = place(3, std::vector<T>(expected.size()));
        assay::gather_ranges_into(vectors(), values, totals, data, ranges);
        REQUIRE(same_bytes(values, expected));

        const auto out = place(3, std::vector<T>(examples * lengths[0]));
        const assay::padding<T> padding{.width = lengths[0], .pad_left = round % 4 < 2};
        assay::gather_padded_into(vectors(), assay::view(out.data(), {examples, 1, lengths[0]}),
                                  assay::view(totals.data(), {examples, 1}), data, ranges, padding);
        REQUIRE(same_bytes(out, expected_padded(data, list, padding).values));

        assay::dense_gatherer gather{lengths};
        const std::array rows{assay::view(out.data(), {examples, lengths[0]})};
        gather.into(vectors(), rows, data, ranges);
        REQUIRE(same_bytes(out, expected_dense(data, list, 0, lengths[0]).rows));
        gather.into(vectors(), rows, data, ranges, keys);
        REQUIRE(same_bytes(out, expected_dense(data, list, 0, lengths[0], keys).rows));
    }
}

TEST_CASE_TEMPLATE("the first bad range is found wherever it is", Index, std::int32_t,
                   std::int64_t) {
    constexpr Index most = greatest<Index>;
    const std::vector<float> data(10);
    const std::vector<std::array<Index, 2>> faults{
        {most, 2},      {-1, 2},        {2, -1},           {9, 2},
        {10, 1},        {0, 11},        {1, most},         {most, most},
        {0, -most - 1}, {-most - 1, 1}, {-most - 1, most}, {most / 2 + 1, 1}};
    for (std::size_t count = 1; count < 36; ++count) {
        range_list<Index> good;
        for (std::size_t i = 0; i < count; ++i) {
            good.add(i % 3 == 0 ? most - Index{1} : 7, i % 3 == 0 ? 0 : 3);
        }
        REQUIRE(assay::gather_ranges(vectors(), data, good.view()).values.size() ==
                count * 2 / 3 * 3);
        for (std::size_t at = 0; at < count; ++at) {
            for (const std::array<Index, 2>& fault : faults) {
                range_list<Index> bad = good;
                std::ranges::copy(fault, &bad.flat[2 * at]);
                const std::string place = assay::detail::joined("example ", at, ",");
                CHECK_REFUSED(place.c_str(), assay::gather_ranges(vectors(), data, bad.view()));
            }
        }
    }
}
