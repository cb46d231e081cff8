#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <assay/core/any_view.hpp>
#include <assay/io/tensors/natural_order.hpp>
#include <assay/io/tensors/npy.hpp>
#include <assay/io/tensors/safetensors.hpp>

namespace assay {
namespace detail {

/// The tensors of a `tensor_file`. It is a template so that only files that open one compile it.
template <class = void>
class tensor_directory {
public:
    std::filesystem::path path;
    std::vector<std::string> names;

    [[gnu::cold]] explicit tensor_directory(std::filesystem::path given) : path{std::move(given)} {
        if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
            add_folder();
            return;
        }
        const shared_bytes file = map_file(path);
        if (path.extension() == ".json") {
            add_shards(file);
        } else {
            about_file(path, [&] { add_file(file); });
        }
    }

    [[nodiscard]] bool contains(std::string_view name) const { return entries_.contains(name); }

    [[nodiscard, gnu::cold]] any_view read(std::string_view name) const {
        const entry& found = entry_of(name);
        if (found.stored.unknown_type) {
            fail(printable(path.string()), ": tensor \"", printable(name), "\" has the type ",
                 printable(*found.stored.unknown_type), ", which is not supported");
        }
        return work_on_file("read", path, [&] {
            return decoded(found.own_file.empty() ? found.stored.tensor : open_npy(found.own_file));
        });
    }

    [[nodiscard, gnu::cold]] any_view cached(std::string_view name) const {
        const entry& found = entry_of(name);
        const std::scoped_lock lock{mutex_};
        if (!found.view) {
            found.view = std::make_unique<const any_view>(read(name));
        }
        return *found.view;
    }

private:
    struct entry {
        safetensors_entry stored{};
        /// The tensor's file in a folder. It is mapped only when it is asked for, since a process
        /// can have only about 65000 mappings.
        std::filesystem::path own_file{};
        mutable std::unique_ptr<const any_view> view{};
    };

    [[nodiscard]] const entry& entry_of(std::string_view name) const {
        const auto found = entries_.find(name);
        if (found == entries_.end()) {
            fail(printable(path.string()), " has no tensor named \"", printable(name), "\"");
        }
        return found->second;
    }

    void add(safetensors_entry stored, std::filesystem::path own_file = {}) {
        names.push_back(stored.name);
        if (!entries_.emplace(names.back(), entry{std::move(stored), std::move(own_file)}).second) {
            fail("two tensors are named \"", printable(names.back()), "\"");
        }
    }

    /// Tells the format by the first bytes, and otherwise by the extension, so that a damaged file
    /// gets the error of its own format.
    void add_file(const shared_bytes& file) {
        const std::string_view bytes = file.bytes;
        const bool has_json_header = bytes.size() > 8 && bytes[8] == '{';
        if (bytes.starts_with("PK\x03\x04") && !has_json_header) {
            fail("it is a zip archive such as .npz; unzip it to get a folder of .npy files");
        }
        if (bytes.starts_with("version https://git-lfs")) {
            fail("it is only a pointer of Git LFS; fetch the file itself with git lfs pull");
        }
        if (bytes.starts_with(npy_magic) ||
            (!has_json_header && path.extension() != ".safetensors")) {
            add({path.stem().string(), parse_npy(file)});
            return;
        }
        for (safetensors_entry& stored : parse_safetensors(file)) {
            add(std::move(stored));
        }
    }

    void add_folder() {
        std::error_code problem;
        for (std::filesystem::directory_iterator at{path, problem}, end; !problem && at != end;
             at.increment(problem)) {
            if (at->path().extension() == ".npy") {
                static_cast<void>(open_npy(at->path()));
                add({at->path().stem().string()}, std::filesystem::absolute(at->path()));
            }
        }
        if (problem) {
            fail_on_file("read", path, problem);
        }
        if (names.empty()) {
            fail(printable(path.string()), " is a folder with no .npy file in it");
        }
        sort_naturally(names);
    }

    /// Reads an index, whose "weight_map" gives the file beside it that holds each tensor.
    void add_shards(const shared_bytes& index) {
        std::vector<std::pair<std::string, std::string>> listed;
        about_file(path, [&] { listed = parse_safetensors_index(index.bytes); });
        std::map<std::string, std::map<std::string, safetensors_entry>> shards;
        for (const auto& [name, shard] : listed) {
            const auto [tensors, is_new] = shards.try_emplace(shard);
            if (is_new) {
                const std::filesystem::path shard_path = path.parent_path() / shard;
                const shared_bytes file = map_file(shard_path);
                for (auto& stored :
                     about_file(shard_path, [&] { return parse_safetensors(file); })) {
                    tensors->second.emplace(stored.name, stored);
                }
            }
            about_file(path, [&, &name = name, &shard = shard, &held = tensors->second] {
                if (!held.contains(name)) {
                    fail("it places \"", printable(name), "\" in ", printable(shard),
                         ", which has no such tensor");
                }
                add(held.at(name));
            });
        }
    }

    std::map<std::string, entry, std::less<>> entries_;
    mutable std::mutex mutex_;
};

}  // namespace detail

/// The named tensors of a `.safetensors` file, of the shards that a `.safetensors.index.json`
/// lists, of a `.npy` file, or of a folder of `.npy` files. A `.npy` file's tensor has the file's
/// name without its extension.
///
/// Files are mapped into memory, and not read, so they must not be changed in place while they are
/// open. Copies share the mappings, and all members may be called from several threads.
class tensor_file {
public:
    /// Opens the file or folder, and checks every header and offset. Throws `assay::error`, with
    /// the file's name and the cause, if a file cannot be read, is cut short or damaged, or passes
    /// a limit of `<assay/io/limits.hpp>`.
    template <class Lazy = void>
    explicit tensor_file(const std::filesystem::path& path)
        : tensors_{detail::work_on_file("read", path, [&] {
              return std::make_shared<const detail::tensor_directory<Lazy>>(path);
          })} {}

    /// Makes another handle on the same tensors.
    tensor_file(const tensor_file&) = default;
    /// Makes this a handle on the tensors of `other`. The views that it gave before stay valid only
    /// through another copy of it.
    tensor_file& operator=(const tensor_file& other) = default;
    /// Unmaps the files, unless a copy or a view still uses them.
    ~tensor_file() = default;

    /// Returns the path that was opened.
    [[nodiscard]] std::filesystem::path path() const { return tensors_->path; }

    /// Returns the names in the order of the file's header or index. Those of a folder are sorted,
    /// with runs of digits in the order of their numbers.
    [[nodiscard]] const std::vector<std::string>& names() const& { return tensors_->names; }
    /// Returns a copy of a temporary file's names, since a reference would dangle.
    [[nodiscard]] std::vector<std::string> names() const&& { return tensors_->names; }

    /// Returns whether there is a tensor of this name.
    template <class = void>
    [[nodiscard]] bool contains(std::string_view name) const {
        return tensors_->contains(name);
    }

    /// Returns a view of a tensor. Its memory stays valid while this file or the view lives.
    ///
    /// Elements that are unaligned or big-endian are copied once, and 8-bit floats are widened to
    /// float32. Throws `assay::error` if there is no such tensor, or if its type is not supported.
    template <class = void>
    [[nodiscard]] any_view operator[](std::string_view name) const {
        return tensors_->cached(name);
    }

    /// Does the same, except that a copy lives only as long as the view does. Use it to go through
    /// a large file whose tensors need converting.
    template <class = void>
    [[nodiscard]] any_view read(std::string_view name) const {
        return tensors_->read(name);
    }

private:
    std::shared_ptr<const detail::tensor_directory<>> tensors_;
};

}  // namespace assay
