// This program replaces fsync, to see what a save syncs and when.

#include <sys/stat.h>

#include <assay/io/trace.hpp>

#include "../support/common.hpp"
#include "../support/scratch_folder.hpp"

namespace sync_test {
namespace {

std::filesystem::path watched;
std::vector<std::string> syncs;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's is reserved
extern "C" int fsync(int descriptor) {
    if (!watched.empty()) {
        struct stat status{};
        fstat(descriptor, &status);
        syncs.push_back(
            std::string{S_ISDIR(status.st_mode) ? "folder" : "file"} +
            (std::filesystem::exists(watched) ? " after the rename" : " before the rename"));
    }
    return 0;
}

TEST_CASE("a save syncs its file, renames it, and syncs the folder") {
    const support::scratch_folder folder;
    watched = folder / "t";
    assay::save_trace(watched, {});
    watched.clear();
    CHECK(syncs == std::vector<std::string>{"file before the rename", "folder after the rename"});
}

}  // namespace sync_test
