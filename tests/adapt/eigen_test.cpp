#include <assay/adapt/eigen.hpp>
#include <assay/graph.hpp>

#include "../support/foreign.hpp"

namespace eigen_test {

using namespace support;
using row_major = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace {

template <class Matrix = Eigen::MatrixXf>
Matrix numbered() {
    Matrix m(6, 9);
    for (int i = 0; i < m.size(); ++i) {
        m.data()[i] = static_cast<float>(i);
    }
    return m;
}

template <class X>
void check_matrix(const X& x) {
    check_reads_as(x, matrix_of(x.rows(), x.cols(), x));
}

template <class X>
void check_vector(const X& x) {
    auto expected = matrix_of(1, x.size(), [&](auto, auto i) { return x(i); });
    check_reads_as(x, expected.reshape({expected.size()}));
}

}  // namespace

static_assert(assay::writable_tensor<Eigen::MatrixXf> &&
              !assay::writable_tensor<const Eigen::MatrixXf>);
static_assert(!assay::writable_tensor<Eigen::Map<const Eigen::MatrixXf>>);
static_assert(!assay::writable_tensor<Eigen::Block<const Eigen::MatrixXf>>);
static_assert(!assay::writable_tensor<decltype(Eigen::MatrixXf{} * 2)>);

TEST_CASE("Eigen's stored objects are read in place, as (rows, cols)") {
    const Eigen::MatrixXf m = numbered();
    const auto r = numbered<row_major>();
    check_every_reader(m.block(1, 2, 4, 5), matrix_of(4, 5, m.block(1, 2, 4, 5)));
    check_matrix(m);
    check_matrix(r);
    check_matrix(m.array());
    check_matrix(m.transpose());
    check_matrix(r.block(1, 2, 4, 5).transpose());
    check_matrix(m.block(2, 0, 1, 9));
    check_matrix(m.block(2, 2, 0, 3));
    check_matrix(m(Eigen::seq(0, 5, 2), Eigen::seq(1, 8, 3)));
    check_matrix(Eigen::Map<const Eigen::MatrixXf, 0, Eigen::Stride<12, 2>>{m.data(), 3, 4});
    check_matrix(Eigen::Ref<const Eigen::MatrixXf>{m.topRows(2)});
    CHECK(assay::any_view{m.block(1, 2, 4, 5)}.as<float>().data() == &m(1, 2));
}

TEST_CASE("a vector at compile time has one axis") {
    const Eigen::MatrixXf m = numbered();
    check_vector(Eigen::Vector3f{3, 1, 2});
    check_vector(m.row(2));
    check_vector(m.col(2));
    check_vector(m.diagonal());
    check_vector(m.row(2) * 2);
}

TEST_CASE("another Eigen expression is evaluated") {
    const Eigen::MatrixXf m = numbered();
    const Eigen::MatrixXf doubled = m * 2;
    check_every_reader(m * 2, matrix_of(6, 9, doubled));
    const Eigen::MatrixXf product = m * m.transpose();
    check_reads_as(m * m.transpose(), matrix_of(6, 6, product));
    check_matrix(m.reverse());

    // The real parts are at the strides of the complex numbers, counted in floats.
    Eigen::MatrixXcf z(2, 2);
    z << std::complex{1.0F, 5.0F}, std::complex{2.0F, 6.0F}, std::complex{3.0F, 7.0F},
        std::complex{4.0F, 8.0F};
    check_reads_as(z.real(), {{1, 2}, {3, 4}});
    check_reads_as(z.imag(), {{5, 6}, {7, 8}});
}

// The expected values are written out, since Eigen 3.4.0's own `operator()(row, column)` uses the
// wrong strides too.
TEST_CASE("a reshaped row or column has that one's elements") {
    Eigen::MatrixXf m = numbered().leftCols(4);
    auto square = m.row(1).reshaped<Eigen::RowMajor>(2, 2);
    check_reads_as(square, {{1, 7}, {13, 19}});
    check_reads_as(square.transpose(), {{1, 13}, {7, 19}});
    check_reads_as(square.array(), {{1, 7}, {13, 19}});
    check_reads_as(m.diagonal().reshaped(2, 2), {{0, 14}, {7, 21}});
    static_assert(!assay::writable_tensor<decltype(square)>);
    static_assert(!assay::writable_tensor<decltype(square.transpose())>);

    // Where the strides are right, it is still read and written in place.
    check_vector(m.row(1).reshaped<Eigen::RowMajor>());
    static_assert(assay::writable_tensor<decltype(m.row(1).reshaped<Eigen::RowMajor>())>);
    check_writes(m.reshaped(3, 8), 3, 8, m.reshaped(3, 8));
}

TEST_CASE("the real and imaginary parts of a block are read") {
    Eigen::MatrixXcf z(6, 9);
    z.real() = numbered();
    z.imag() = -numbered();
    check_matrix(z.block(1, 2, 4, 5).real());
    check_matrix(z.block(1, 2, 4, 5).imag().transpose());
    check_vector(z.row(1).imag());
    static_assert(!assay::writable_tensor<decltype(z.block(1, 2, 4, 5).real())>);
    check_writes(z.imag(), 6, 9, z.imag());
    CHECK(z.real() == numbered());
}

TEST_CASE("Eigen's objects are written in place, and nothing beside them") {
    Eigen::MatrixXf m = numbered();
    check_writes(m, 6, 9, m);
    check_writes(m.transpose(), 9, 6, m.transpose());

    m.setZero();
    check_writes(m.block(1, 2, 4, 5), 4, 5, m.block(1, 2, 4, 5));
    m.block(1, 2, 4, 5).setZero();
    CHECK(m.isZero(0));

    m = numbered();
    Eigen::VectorXf values(3);
    Eigen::VectorXi lengths(1);
    const std::array ranges{2, 3};
    static_assert(assay::detail::data_rank_for<decltype(m.row(1))> == 1);
    static_assert(assay::detail::data_rank_for<decltype(m + m)> == 2);
    assay::gather_ranges_into(assay::simd{}, values, lengths, m.row(1),
                              assay::view(ranges.data(), {1, 1, 2}));
    CHECK(to_vector(values) == std::vector{m(1, 2), m(1, 3), m(1, 4)});
}

TEST_CASE("Eigen's 16-bit floats are assay's") {
    const Eigen::Vector3f x{1.5F, -2, inf<float>};
    CHECK(assay::any_view{x.cast<Eigen::half>().eval()}.type() == "float16");
    CHECK(assay::digest(assay::scalar{}, x.cast<Eigen::bfloat16>().eval()) ==
          assay::digest(assay::scalar{}, std::array<assay::bfloat16, 3>{1.5F, -2, inf<float>}));
    CHECK(assay::summarize(assay::scalar{}, x.cast<Eigen::half>().eval()).max == 1.5);
}

TEST_CASE("a graph keeps a matrix for a block or an expression") {
    const auto [corner, doubled] =
        assay::graph(assay::input<"m">(), assay::node<"corner", "m">([](auto, const auto& m) {
                         return m.block(0, 0, 2, 2);
                     }),
                     assay::node<"doubled", "corner">([](auto, const auto& m) { return m * 2; }),
                     assay::output<"corner">(), assay::output<"doubled">())
            .run(assay::scalar{}, numbered());
    static_assert(std::same_as<decltype(corner), const Eigen::MatrixXf>);
    CHECK(corner(1, 1) == 7);
    CHECK(doubled(1, 1) == 14);
}

}  // namespace eigen_test
