#pragma once

// The polynomials of the normal quantile, from the constant term up. docs/fit_normal.py made them,
// and docs/formats.md says how they are used. They fix the samples' bits, so they must not change.

#include <array>

namespace assay::detail {

// NOLINTBEGIN(modernize-use-std-numbers): a fitted value may lie near a known constant
template <class T>
struct normal_coefficients;

template <>
struct normal_coefficients<float> {
    static constexpr float tail_from = 9;
    static constexpr float centre_middle = 4.5;
    static constexpr float tail_middle = 6.5;
    static constexpr std::array logarithm{0x1.715476p+0F,  -0x1.71552cp-1F, 0x1.ec756ep-2F,
                                          -0x1.70dedep-2F, 0x1.262f0ep-2F,  -0x1.fe823ap-3F,
                                          0x1.dc78f4p-3F,  -0x1.245f38p-3F};
    static constexpr std::array centre{
        0x1.2b16f4p+1F,   0x1.e2467cp-3F,   -0x1.0c1fd6p-8F, -0x1.6ff25p-12F,  0x1.00f8b4p-14F,
        -0x1.a44b16p-19F, -0x1.03f20ep-22F, 0x1.8eb45cp-25F, -0x1.59af72p-31F, -0x1.0b3904p-32F};
    static constexpr std::array tail{
        0x1.dc991cp+2F,   0x1.3075cp+0F,    -0x1.5c223p-12F,  -0x1.93dc4ep-14F, 0x1.f90872p-16F,
        -0x1.98551p-18F,  0x1.66fa34p-20F,  -0x1.8afa2ep-22F, 0x1.61441ep-26F,  0x1.fe8c9p-26F,
        -0x1.021cb6p-28F, -0x1.78588cp-29F, 0x1.cceba2p-31F,  -0x1.2ecab4p-34F};
};

template <>
struct normal_coefficients<double> {
    static constexpr double tail_from = 9;
    static constexpr double centre_middle = 4.5;
    static constexpr double tail_middle = 7;
    static constexpr std::array logarithm{
        0x1.71547652b82ffp+1, 0x1.ec709dc39ca4p-1,  0x1.2776c516a083cp-1, 0x1.a61756810b0f8p-2,
        0x1.484fa9965bc9cp-2, 0x1.0bb80a92c80ccp-2, 0x1.f17dfd13ae0efp-3};
    static constexpr std::array centre{
        0x1.2b16f202dcceap+1,   0x1.e2467b21f2027p-3,  -0x1.0c18860ad997p-8,
        -0x1.6ff2ceb9ab961p-12, 0x1.003c73ec5d2bp-14,  -0x1.a4285c6b26d27p-19,
        -0x1.d1c129fc63d75p-23, 0x1.8cbbe65753723p-25, -0x1.2ad5798918fbcp-29,
        -0x1.df6d0e5a64402p-33, 0x1.4ffe78c81ce42p-35, -0x1.7876a70e1ec27p-40,
        -0x1.03d15dc59b3bap-42, 0x1.20292e16b5bbp-45,  -0x1.378a5e96f37fcp-51,
        -0x1.1fd884b325772p-52, 0x1.944503d4192e8p-56, 0x1.4f3736137df37p-61,
        -0x1.5a09dc37e0949p-63, 0x1.1e1180f8661fep-68};
    static constexpr std::array tail{
        0x1.01532601cc033p+3,   0x1.305c2156cc319p+0,   -0x1.caffd38ec5784p-12,
        -0x1.9741d25886f53p-15, 0x1.3095dd633cc5ap-16,  -0x1.f81be2a6c196ep-19,
        0x1.5fc66be94b6a2p-21,  -0x1.c343f8307c566p-24, 0x1.1299aa5526b35p-26,
        -0x1.41d7b4ebf7febp-29, 0x1.752eca80ee74bp-32,  -0x1.cd0142a78b669p-35,
        0x1.16013550c826ap-37,  -0x1.4fcc1cffe0bb9p-40, 0x1.1d479fd89d7fcp-40,
        -0x1.511c4ac6520a8p-41, 0x1.6d94436b8a8d8p-44,  0x1.bb0cf24594833p-47,
        0x1.60676fece974p-46,   -0x1.b287c45e03589p-47, 0x1.8b8d7b9ba9663p-53,
        0x1.066f09e4f229ap-50,  0x1.57040864a45cfp-58,  -0x1.5efc60f2278e5p-54,
        -0x1.8ee821ebcba2cp-61, 0x1.c511aa4754ce4p-58,  -0x1.30c3b74f99081p-61,
        -0x1.1d9c7cce7e9c5p-62, 0x1.7a95edb12fb21p-65,  0x1.061d0ad92da5fp-68,
        -0x1.4a1c062551025p-70, 0x1.656a2dda5375fp-76,  0x1.97e0829e70f78p-77,
        -0x1.a6951c797bf89p-81};
};
// NOLINTEND(modernize-use-std-numbers)

}  // namespace assay::detail
