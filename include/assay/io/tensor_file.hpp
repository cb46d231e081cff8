#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <assay/core/any_view.hpp>

namespace assay {

/// A tensor whose values assay cannot read, or a file in a folder whose tensors it cannot list.
struct unread_tensor {
    /// The tensor's name, or the file's path within the folder.
    std::string name;
    /// Why it is not read.
    std::string cause;
};

/// A file within an archive such as .npz, which a library of the caller's unpacks.
struct archive_member {
    /// Its path within the archive.
    std::string path;
    /// Its number of bytes when unpacked.
    std::uint64_t size = 0;
    /// Fills a buffer of at most `size` bytes from the start of the file, or throws `assay::error`.
    std::function<void(std::span<char>)> read;
};

namespace detail {

struct listed_tensor {
    /// Its name without the file's.
    std::string short_name;
    /// Why it cannot be read, or an empty text if it can.
    std::string unsupported;
    std::function<any_view()> read;
    /// The name that it gets instead if another tensor has the same, or an empty text if it has the
    /// first claim to its name.
    std::string full_name{};
    /// The view that `operator[]` has made, which the directory's mutex guards.
    std::unique_ptr<const any_view> view{};
};

/// What the copies of a `tensor_file` share.
struct tensor_directory {
    std::filesystem::path path;
    bool has_order = false;
    bool has_stated_order = false;
    std::vector<std::string> names;
    std::vector<unread_tensor> unread;
    std::map<std::string, listed_tensor, std::less<>> tensors;
    std::mutex mutex;
};

}  // namespace detail

/// The named tensors of a `.safetensors` file, of the shards that a `.safetensors.index.json`
/// lists, of a `.npy` file, or of a folder of such files. A `.npy` file's tensor has the file's
/// name without its extension. The names in a subfolder begin with its path, as in `enc/out`, and a
/// name that several files hold begins with the file's, as in `b.safetensors/x`.
///
/// Files are mapped into memory, and not read, so they must not be changed in place while they are
/// open. Copies share the mappings, and all members may be called from several threads.
class tensor_file {
public:
    /// Opens the file or folder, and checks every header and offset. Throws `assay::error`, with
    /// the file's name and the cause, if a file cannot be read, is cut short or damaged, or passes
    /// a limit of `<assay/io/limits.hpp>`.
    explicit tensor_file(const std::filesystem::path& path);

    /// Lists the .npy files among `members` in this order, and checks their headers. Each is
    /// unpacked when its tensor is asked for, on the thread that asks. Errors name `archive`.
    tensor_file(const std::filesystem::path& archive, const std::vector<archive_member>& members);

    /// Makes another handle on the same tensors.
    tensor_file(const tensor_file&) = default;
    /// Makes this a handle on the tensors of `other`. The views that it gave before stay valid only
    /// through another copy of it.
    tensor_file& operator=(const tensor_file& other) = default;
    /// Unmaps the files, unless a copy or a view still uses them.
    ~tensor_file() = default;

    /// Returns the path that was opened.
    [[nodiscard]] std::filesystem::path path() const { return directory_->path; }

    /// Returns the names in the order that the file states, or else in that of its header or index.
    /// Those of a folder are sorted, with runs of digits in the order of their numbers.
    [[nodiscard]] const std::vector<std::string>& names() const& { return directory_->names; }
    /// Returns a copy of a temporary file's names, since a reference would dangle.
    [[nodiscard]] std::vector<std::string> names() const&& { return names(); }

    /// Returns whether `names()` may be in the order in which the tensors were made. That is not so
    /// for a folder or an index, or for a safetensors file whose names look sorted.
    [[nodiscard]] bool has_order() const { return directory_->has_order; }

    /// Returns whether the file says that `names()` is the order of execution. An archive does, and
    /// so does a safetensors file with the metadata entry `assay.order`, a JSON list of names.
    /// Tensors that the list lacks come before the others.
    [[nodiscard]] bool has_stated_order() const { return directory_->has_stated_order; }

    /// Returns what cannot be read: those of `names()` whose type is not supported, and the files
    /// of a folder or an archive that may hold tensors in another format.
    [[nodiscard]] std::vector<unread_tensor> unread() const { return directory_->unread; }

    /// Returns whether there is a tensor of this name.
    [[nodiscard]] bool contains(std::string_view name) const {
        return directory_->tensors.contains(name);
    }

    /// Returns why a tensor cannot be read, or an empty text if it can. Throws `assay::error` if
    /// there is no such tensor.
    [[nodiscard]] std::string why_unread(std::string_view name) const {
        return at(name).unsupported;
    }

    /// Returns a name without the file's, which is before it only if several files hold it. Throws
    /// `assay::error` if there is no such tensor.
    [[nodiscard]] std::string short_name(std::string_view name) const {
        return at(name).short_name;
    }

    /// Returns a view of a tensor. Its memory stays valid while this file or the view lives.
    ///
    /// Elements that are unaligned or big-endian are copied once, and floats that have no type here
    /// are widened to float32. Throws `assay::error` if there is no such tensor, or if its type is
    /// not supported.
    [[nodiscard]] any_view operator[](std::string_view name) const;

    /// Does the same, except that a copy lives only as long as the view does. Use it to go through
    /// a large file whose tensors need converting.
    [[nodiscard]] any_view read(std::string_view name) const;

private:
    [[nodiscard]] detail::listed_tensor& at(std::string_view name) const;

    std::shared_ptr<detail::tensor_directory> directory_;
};

}  // namespace assay

#ifndef ASSAY_HAS_IO
#include <assay/io/tensor_file_inl.hpp>
#endif
