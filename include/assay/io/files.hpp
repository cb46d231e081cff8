#pragma once

// Files whose every failure is an assay::error with the path and the cause.

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <unistd.h>

#include <assay/core/error.hpp>
#include <assay/sample/random_seed.hpp>

namespace assay::detail {

[[noreturn]] inline void fail_on_file(std::string_view action, const std::filesystem::path& path,
                                      std::error_code cause = {errno, std::generic_category()}) {
    fail("cannot ", action, " ", printable(path.string()), ": ", cause.message());
}

inline std::ifstream open_to_read(const std::filesystem::path& path) {
    std::ifstream file{path, std::ios::binary};
    if (!file) {
        fail_on_file("read", path);
    }
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
        fail_on_file("read", path, std::make_error_code(std::errc::is_a_directory));
    }
    return file;
}

/// Absolute, and with links followed as far as it exists.
inline std::filesystem::path resolved(const std::filesystem::path& path) {
    std::error_code problem;
    std::filesystem::path result = std::filesystem::absolute(path, problem);
    if (!problem) {
        result = std::filesystem::weakly_canonical(result, problem);
    }
    if (problem) {
        fail_on_file("find", path, problem);
    }
    return result;
}

inline void make_folder(const std::filesystem::path& folder) {
    if (std::error_code problem; std::filesystem::create_directories(folder, problem), problem) {
        fail_on_file("create", folder, problem);
    }
}

class output_file {
public:
    /// Errors name `shown`.
    output_file(const std::filesystem::path& path, std::filesystem::path shown)
        : shown_{std::move(shown)}, file_{std::fopen(path.c_str(), "wb")} {
        check(file_ != nullptr);
    }

    void write(const void* bytes, std::size_t size) {
        check(std::fwrite(bytes, 1, size, file_.get()) == size);
    }
    void write(std::string_view text) { write(text.data(), text.size()); }

    /// What was written now outlasts the process.
    void flush() { check(std::fflush(file_.get()) == 0); }

    /// And now it outlasts the machine's power.
    void sync() {
        flush();
        check(fsync(fileno(file_.get())) == 0);
    }

    void close() { check(std::fclose(file_.release()) == 0); }
    [[nodiscard]] bool is_open() const { return file_ != nullptr; }

private:
    struct closer {
        void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
    };

    void check(bool succeeded) const {
        if (!succeeded) {
            fail_on_file("write", shown_);
        }
    }

    std::filesystem::path shown_;
    std::unique_ptr<std::FILE, closer> file_;
};

/// Calls `write(output_file&)` on a new file, which takes the place of `path` only once it is
/// whole.
template <class Write>
void replace_file(const std::filesystem::path& path, const Write& write) {
    const std::filesystem::path target = resolved(path);
    std::error_code problem;
    const std::filesystem::file_status old = std::filesystem::status(target, problem);
    if (exists(old) && !is_regular_file(old)) {
        fail("cannot write ", printable(path.string()), ": it is not a regular file");
    }
    const std::filesystem::path draft =
        target.parent_path() / joined(".assay-", hex_text(random_seed()));
    try {
        output_file file{draft, path};
        if (exists(old)) {
            std::filesystem::permissions(draft, old.permissions(), problem);
        }
        write(file);
        file.sync();
        file.close();
        if (std::filesystem::rename(draft, target, problem); problem) {
            fail_on_file("write", path, problem);
        }
    } catch (...) {
        std::filesystem::remove(draft, problem);
        throw;
    }
}

}  // namespace assay::detail
