#pragma once

// Writes files so that a failure, a crash or a second writer loses nothing.

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/io/files.hpp>
#include <assay/sample/random_seed.hpp>

namespace assay::detail {

/// Locks an open file with `flock`, and throws if a `file_recorder` holds it. On a file system that
/// has no locks, this succeeds.
[[gnu::cold]] inline void lock_file(int descriptor, int kind, const std::filesystem::path& shown) {
    if (flock(descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fail("cannot write ", printable(shown.string()), ": a file_recorder has it open");
    }
}

/// A file that is open for writing. Every failure throws an error that names the file.
class output_file {
public:
    /// Creates or empties the file. Errors call it `shown`, which may differ from `path`.
    output_file(const std::filesystem::path& path, std::filesystem::path shown)
        : output_file{path, std::move(shown), "wbe"} {}

    /// Creates or empties the file, and locks it until it is closed. If it is locked already, this
    /// throws and leaves the file as it is. Devices and pipes are not locked.
    [[gnu::cold]] static output_file locked(const std::filesystem::path& path) {
        output_file file{path, path, "abe"};
        const int descriptor = fileno(file.file_.get());
        struct stat status{};
        file.check(fstat(descriptor, &status) == 0);
        if (S_ISREG(status.st_mode)) {
            lock_file(descriptor, LOCK_EX, path);
            file.check(ftruncate(descriptor, 0) == 0);
        }
        return file;
    }

    void write(const void* bytes, std::size_t size) {
        check(std::fwrite(bytes, 1, size, file_.get()) == size);
    }
    void write(std::string_view text) { write(text.data(), text.size()); }

    /// Hands what was written to the operating system, so that it survives a crash of the process.
    void flush() { check(std::fflush(file_.get()) == 0); }

    /// Flushes and calls `fsync`, so that the data survives a power failure.
    void sync() {
        flush();
        check(fsync(fileno(file_.get())) == 0);
    }

    void close() { check(closer{}(file_.release()) == 0); }
    [[nodiscard]] bool is_open() const { return file_ != nullptr; }

private:
    struct closer {
        /// Unlocks first, since a forked child shares the lock and would otherwise keep it.
        int operator()(std::FILE* file) const {
            flock(fileno(file), LOCK_UN);
            return std::fclose(file);
        }
    };

    [[gnu::cold]] output_file(const std::filesystem::path& path, std::filesystem::path shown,
                              const char* mode)
        : shown_{std::move(shown)}, file_{std::fopen(path.c_str(), mode)} {
        check(file_ != nullptr);
    }

    void check(bool succeeded) const {
        if (!succeeded) {
            fail_on_file("write", shown_);
        }
    }

    std::filesystem::path shown_;
    std::unique_ptr<std::FILE, closer> file_;
};

/// Makes a rename within `folder` survive a power failure. It is not an error if the folder may
/// not be read, or if its file system cannot sync folders.
[[gnu::cold]] inline void sync_folder(const std::filesystem::path& folder) {
    if (const file_descriptor opened{folder};
        opened.number >= 0 && fsync(opened.number) != 0 && errno != EINVAL) {
        fail_on_file("sync", folder);
    }
}

/// A temporary file that takes the place of `path` in `commit`. Without that call, it is removed.
class file_replacement {
public:
    [[gnu::cold]] explicit file_replacement(const std::filesystem::path& path)
        : path_{path},
          target_{replaceable_target(path)},
          temporary_{target_.parent_path() / joined(".assay-", hex_text(random_seed()))},
          file_{temporary_, path} {
        std::error_code ignored;
        if (const auto old = std::filesystem::status(target_, ignored); exists(old)) {
            std::filesystem::permissions(temporary_, old.permissions(), ignored);
        }
    }

    file_replacement(const file_replacement&) = delete;
    file_replacement& operator=(const file_replacement&) = delete;

    [[gnu::cold]] ~file_replacement() {
        if (std::error_code ignored; !is_renamed_) {
            std::filesystem::remove(temporary_, ignored);
        }
    }

    output_file& file() { return file_; }

    [[gnu::cold]] void commit() {
        file_.sync();
        file_.close();
        std::error_code problem;
        std::filesystem::rename(temporary_, target_, problem);
        if (problem) {
            fail_on_file("write", path_, problem);
        }
        is_renamed_ = true;
        sync_folder(target_.parent_path());
    }

private:
    /// Follows links. Throws if the target is not a regular file, or if a `file_recorder` has it
    /// open, whose later steps would be lost.
    [[gnu::cold]] static std::filesystem::path replaceable_target(
        const std::filesystem::path& path) {
        std::filesystem::path target = resolved(path);
        std::error_code ignored;
        const std::filesystem::file_status old = std::filesystem::status(target, ignored);
        if (exists(old) && !is_regular_file(old)) {
            fail("cannot write ", printable(path.string()), ": it is not a regular file");
        }
        if (const file_descriptor opened{target}; opened.number >= 0) {
            lock_file(opened.number, LOCK_SH, path);
        }
        return target;
    }

    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    output_file file_;
    bool is_renamed_ = false;
};

/// Calls `write(output_file&)` on a new file, which takes the place of `path` only once it is
/// whole.
template <class Write>
void replace_file(const std::filesystem::path& path, const Write& write) {
    work_on_file("write", path, [&] {
        file_replacement replacement{path};
        write(replacement.file());
        replacement.commit();
    });
}

}  // namespace assay::detail
