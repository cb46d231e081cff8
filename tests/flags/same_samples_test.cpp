// The tables of docs/formats.md. The uniform samples were worked out from its formulas in Python.
// The others were recorded from the scalar backend, which other tests hold to the formulas. This
// file is part of the program that is built under each set of flags.

#include "../support/common.hpp"

namespace same_samples_test {

using namespace support;

namespace {

/// Long enough for every path of the vector kernels.
constexpr int size = 1000;

template <class T, class Backend>
void check_reals(double low, double high, const std::vector<T>& first) {
    const assay::uniform_options options{.low = low, .high = high, .seed = 10};
    const auto x = assay::uniform<T>(Backend{}, {size}, options);
    CHECK(std::vector<T>(x.begin(), x.begin() + 3) == first);
    CHECK(x == assay::uniform<T>(assay::scalar{}, {size}, options));
}

template <class Backend>
void check_integers(std::int64_t low, std::int64_t high, const std::vector<std::int64_t>& first) {
    const auto x = assay::uniform_int<std::int64_t>(Backend{}, {size}, {low, high, 10});
    CHECK(std::vector<std::int64_t>(x.begin(), x.begin() + 3) == first);
}

template <class T, class Backend>
void check_normal(assay::normal_options options, const std::vector<T>& first,
                  std::uint64_t digest) {
    options.seed = 10;
    const auto x = assay::normal<T>(Backend{}, {size}, options);
    CHECK(std::vector<T>(x.begin(), x.begin() + 3) == first);
    CHECK(assay::digest(assay::scalar{}, x) == digest);
}

}  // namespace

TEST_CASE_TEMPLATE("the pinned samples", Backend, BACKENDS) {
    check_reals<float, Backend>(0, 1, {0.98352826F, 0.59543663F, 0.5133496F});
    check_reals<float, Backend>(-5, 10, {9.752924F, 3.931549F, 2.700244F});
    check_reals<float, Backend>(-0.3, 0.9, {0.880234F, 0.414524F, 0.31601956F});
    check_reals<float, Backend>(-3e+38, 3e+38, {2.9011697e+38F, 5.726201e+37F, 8.009767e+36F});
    check_reals<float, Backend>(0, 1e-40, {9.8354e-41F, 5.9544e-41F, 5.1335e-41F});
    check_reals<double, Backend>(0, 1,
                                 {0.595436677100027, 0.17150669813001285, 0.5482111418310943});
    check_reals<double, Backend>(-5, 10,
                                 {3.931550156500405, -2.4273995280498073, 3.2231671274664144});
    check_reals<double, Backend>(-0.3, 0.9,
                                 {0.4145240125200324, -0.09419196224398457, 0.35785337019731317});
    check_reals<double, Backend>(
        -1.7e+308, 1.7e+308,
        {3.244847021400919e+307, -1.1168772263579563e+308, 1.639178822257206e+307});
    check_reals<double, Backend>(0, 1e-310,
                                 {5.954366771e-311, 1.7150669813e-311, 5.482111418311e-311});
    check_integers<Backend>(1, 6, {6, 4, 4});
    check_integers<Backend>(0, 2147483648, {2112110925, 1278690527, 666924234});
    check_integers<Backend>(0, 4294967295, {4224221850, 2557381054, 2204819957});
    check_integers<Backend>(-1000000000000, 1000000000000,
                            {190873354200, -656986603740, 96422283662});
    check_integers<Backend>(-4611686018427387904, 4611686018427387904,
                            {880247978854728013, -3029815934761733894, 444669297429755740});
}

TEST_CASE_TEMPLATE("the pinned normal samples", Backend, BACKENDS) {
    const assay::normal_options cut{.stddev = 0.02, .low = -0.04, .high = 0.04};
    const assay::normal_options tail{.mean = 1, .stddev = 0.5, .low = 4};
    check_normal<float, Backend>({}, {2.13277245F, 0.2415528F, 0.0334688649F}, 0xfdb899c7f8e6b66aU);
    check_normal<float, Backend>(cut, {0.0353739001F, 0.00460721413F, 0.000638910278F},
                                 0xb2afa256f2731281U);
    check_normal<float, Backend>(tail, {4.31738377F, 4.07263565F, 4.05794048F},
                                 0xd39e71b1c007aef4U);
    check_normal<double, Backend>(
        {}, {0.24155286891889838, -0.94822799894100629, 0.12114306886698843}, 0x55a4204009a4cc06U);
    check_normal<double, Backend>(
        cut, {0.0046072156226617447, -0.017820846655567261, 0.0023121162600714291},
        0x59b76e44bb835d03U);
    check_normal<double, Backend>(tail, {4.0726351717623475, 4.0152385918208164, 4.063861273548893},
                                  0xc337fee1f69c5393U);
    check_normal<float, Backend>({.mean = -3, .stddev = 0.2, .low = 0, .high = 1},
                                 {0.0540257394F, 0.0119892824F, 0.00954561401F},
                                 0x6ab2c4a1ee4fec39U);
    check_normal<float, Backend>({.stddev = 1e6, .low = -1, .high = 1},
                                 {0.967056394F, 0.190873504F, 0.0266993046F}, 0xcd91debb230d4391U);
    check_normal<double, Backend>({.high = -12},
                                  {-12.04283559997879, -12.145062896373132, -12.04964905009721},
                                  0x13c5a45c68721466U);
    check_normal<double, Backend>({.stddev = 1e9, .low = 0, .high = 1},
                                  {0.59543667710002712, 0.17150669813001293, 0.54821114183109443},
                                  0x1237b9a7088ff56cU);
}

TEST_CASE_TEMPLATE("the pinned masks and permutations", Backend, BACKENDS) {
    using entries = std::vector<std::int64_t>;
    const auto first = [](std::uint64_t n, int count) {
        return to_vector(
            assay::permutation<std::int64_t>(Backend{}, n, {.seed = 10, .count = count}));
    };
    CHECK(first(6, 6) == entries{4, 0, 2, 5, 3, 1});
    CHECK(first(1000, 3) == entries{137, 525, 851});
    CHECK(first(1ULL << 24, 3) == entries{14284435, 11769149, 1516773});
    CHECK(first(1ULL << 63, 3) ==
          entries{7630601810072529019, 6220530383842614624, 5877895078847796869});
    CHECK(to_vector(assay::bernoulli<std::int64_t>(Backend{}, {8}, {.p = 0.55, .seed = 10})) ==
          entries{0, 0, 1, 1, 1, 1, 0, 0});
}

TEST_CASE_TEMPLATE("no sample is changed by fusing its multiply and add", Backend, BACKENDS) {
    const assay::uniform_options options{.low = -0.3, .high = 0.9, .seed = 10};
    CHECK(assay::digest(Backend{}, assay::uniform<float>(Backend{}, {size}, options)) ==
          0x3d8b91474c44601cU);
    CHECK(assay::digest(Backend{}, assay::uniform<double>(Backend{}, {size}, options)) ==
          0xed6e86e84af9f240U);
}

}  // namespace same_samples_test
