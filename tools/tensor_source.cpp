#include "tensor_source.hpp"

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <zip.h>

#include <assay/core/buffer.hpp>
#include <assay/io/tensor_file.hpp>

#include "file_kind.hpp"

namespace program {
namespace {

using assay::detail::fail;
using assay::detail::printable;

/// A .npz file, which is a zip archive of .npy files.
class npz_file {
public:
    std::vector<std::string> names;

    explicit npz_file(const std::string& path) {
        int code = 0;
        archive_.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
        if (!archive_) {
            zip_error_t problem;
            zip_error_init_with_code(&problem, code);
            const std::string cause = zip_error_strerror(&problem);
            zip_error_fini(&problem);
            fail(cause, code == ZIP_ER_NOZIP ? "; it may have been cut short" : "");
        }
        const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive_.get(), 0));
        for (zip_uint64_t index = 0; index < count; ++index) {
            std::string name = status_of(index).name;
            if (name.ends_with(".npy")) {
                name.resize(name.size() - 4);
                if (!indices_.emplace(name, index).second) {
                    fail("two tensors are named \"", printable(name), "\"");
                }
                names.push_back(name);
            }
        }
        if (names.empty() && count > 0) {
            fail(
                "it is a zip archive with no .npy file in it. If torch.save wrote it, use "
                "numpy.savez or safetensors instead");
        }
    }

    /// Reads one member to its end, so that libzip verifies its checksum.
    [[nodiscard]] assay::any_view read(const std::string& name) const try {
        const zip_stat_t status = status_of(indices_.at(name));
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member{
            zip_fopen_index(archive_.get(), status.index, 0), zip_fclose};
        if (!member) {
            fail(zip_strerror(archive_.get()));
        }
        auto bytes = assay::detail::make_buffer<char>(status.size);
        char past_end = 0;
        const zip_int64_t size = zip_fread(member.get(), bytes.get(), status.size);
        const zip_int64_t more = size < 0 ? size : zip_fread(member.get(), &past_end, 1);
        if (more != 0 || static_cast<zip_uint64_t>(size) != status.size) {
            fail(more < 0 ? zip_file_strerror(member.get())
                          : "its size is not what the archive says");
        }
        const std::string_view contents{bytes.get(), status.size};
        return assay::detail::decoded(assay::detail::parse_npy({contents, std::move(bytes)}));
    } catch (const assay::error& cause) {
        fail("tensor \"", printable(name), "\": ", cause.what());
    }

private:
    [[nodiscard]] zip_stat_t status_of(zip_uint64_t index) const {
        zip_stat_t status;
        if (zip_stat_index(archive_.get(), index, 0, &status) != 0) {
            fail(zip_strerror(archive_.get()));
        }
        return status;
    }

    std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
    std::map<std::string, zip_uint64_t> indices_;
};

}  // namespace

tensor_source open_tensors(const std::string& path) {
    using assay::detail::about_file;
    if (kind_of(path) == file_kind::npz) {
        const auto file = about_file(path, [&] { return std::make_shared<const npz_file>(path); });
        return {file->names, [file, path](const std::string& name) {
                    return assay::detail::work_on_file("read", path, [&] {
                        return about_file(path, [&] { return file->read(name); });
                    });
                }};
    }
    const assay::tensor_file file{path};
    const bool is_npy = !std::filesystem::is_directory(path) &&
                        assay::detail::map_file(path).bytes.starts_with(assay::detail::npy_magic);
    return {file.names(), [file](const std::string& name) { return file.read(name); }, is_npy};
}

}  // namespace program
