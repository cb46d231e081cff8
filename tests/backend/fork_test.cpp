#include "../support/common.hpp"
#include "../support/in_child.hpp"

namespace fork_test {

using namespace support;

TEST_CASE("a call with threads works in the child of a process that has used them") {
    const auto results = [] {
        const auto x = assay::uniform<float>(vectors(2), {300'000});
        return assay::digest(vectors(2), x);
    };
    const std::string name = vectors(2).name();
    const std::uint64_t expected = results();
    const auto is_right = [&] { return results() == expected; };
    CHECK(holds_in_child(is_right));
    CHECK(holds_in_child([&] { return holds_in_child(is_right); }));
    CHECK(holds_in_child([] { return vectors(2).name().ends_with(", 1 thread)"); }));
    CHECK(vectors(2).name() == name);
    CHECK(is_right());
}

}  // namespace fork_test
